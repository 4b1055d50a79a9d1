// `area` is "localStorage" or "sessionStorage". Where a browser has switched storage off, even
// naming it throws. Everything then works, and nothing outlasts the page.

export function load(area, name) {
  try {
    return JSON.parse(globalThis[area].getItem(name));
  } catch {
    return null;
  }
}

export function save(area, name, value) {
  try {
    globalThis[area].setItem(name, JSON.stringify(value));
  } catch {
    // As above.
  }
}

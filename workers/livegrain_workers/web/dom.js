// Builds elements without parsing markup, so that text stays text and any CSP is satisfied.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Rewriting equal text would drop a selection, and make a screen reader repeat itself. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** A decorative drawing of one path, 24 units square. */
export function icon(name, path) {
  const attributes = { class: name, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: path }));
}

/** The second click of a double click is dropped: by then the button may mean something else. */
export function onPress(button, act) {
  button.addEventListener("click", (event) => event.detail > 1 || act());
}

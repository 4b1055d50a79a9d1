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

// Tables that refresh in place, so that focus, selection and scrolling survive each poll.
import { html, setText } from "../dom.js";
import { spoken, toneOf } from "./states.js";

/** Makes `body` hold one row for each item. `cells(item)` gives strings or elements. */
export function showRows(body, items, keyOf, cells) {
  const keys = items.map((item) => String(keyOf(item)));
  const kept = new Map();
  for (const row of [...body.rows]) {
    if (keys.includes(row.dataset.key)) kept.set(row.dataset.key, row);
    else row.remove();
  }
  const headings = body.parentElement.tHead.rows[0].cells;
  items.forEach((item, position) => {
    const row = kept.get(keys[position]) ?? html("tr", { "data-key": keys[position] });
    cells(item).forEach((content, column) => {
      const cell = row.cells[column] ?? row.insertCell();
      cell.className = headings[column].className;
      showContent(cell, content);
    });
    if (body.rows[position] !== row) body.insertBefore(row, body.rows[position] ?? null);
  });
}

export function showContent(node, content) {
  if (typeof content === "string") setText(node, content);
  else if (!content.isEqualNode(node.firstChild)) node.replaceChildren(content);
}

export function chip(text, tone = toneOf(text)) {
  return html("span", { class: "chip", "data-tone": tone }, spoken(text));
}

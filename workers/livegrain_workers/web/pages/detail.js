// The console's view of one session: its facts, votes and timeline.
import { html, setText, svg } from "../dom.js";
import { plotVotes } from "./plot.js";
import { listed, NONE, spoken, toneOf } from "./states.js";
import { chip, showContent, showRows } from "./table.js";
import { count, duration, percent, timeOfDay, yesOrNo } from "./units.js";

const VOTE_SLOTS = 120;
const SPAN_ROWS = 200;

const byId = (id) => document.getElementById(id);

export async function refreshDetail(get, id) {
  const path = `sessions/${encodeURIComponent(id)}`;
  const parts = ["", "/timeline", "/votes"];
  const replies = id ? await Promise.all(parts.map((part) => get(path + part))) : [];
  const found = id && replies.every(Boolean);
  const changed = byId("detail-id").textContent !== id;
  setText(byId("detail-id"), id);
  byId("detail").hidden = !id;
  byId("detail-body").hidden = !found;
  byId("detail-missing").hidden = found;
  if (id && changed) byId("detail-title").focus();
  if (!found) return;
  const [session, timeline, votes] = replies;
  showFacts(session);
  showVotes(votes);
  showTimeline(timeline, session.created_at);
}

function policyOf({ policy, assurance }) {
  const { preset, away_s, other_faces, spot_check_s, strictness } = policy;
  const checked = spot_check_s && assurance === "challenged";
  const spotChecks = checked ? `about every ${duration(spot_check_s)}` : "never";
  return {
    Policy: preset,
    "May be away for": duration(away_s),
    "Other faces": other_faces,
    "Random spot checks": spotChecks,
    Strictness: strictness,
  };
}

function challengeOf({ cause, status, reason, tries_left, due_at }) {
  const due = due_at ? `, due by ${timeOfDay(due_at)}` : "";
  return `${listed([status, reason])} (${cause})${due}; tries left: ${tries_left}`;
}

function cameraOf({ label, virtual }) {
  return virtual ? `${label} (virtual)` : label;
}

function showFacts(session) {
  const facts = {
    State: chip(session.state),
    Authenticated: yesOrNo(session.authenticated),
    Reasons: listed(session.reasons),
    Reference: session.reference || NONE,
    Mode: session.mode,
    Result: session.result ?? NONE,
    Breaks: count(session.breaks),
    Flags: listed(session.flags),
    Assurance: session.assurance,
    Challenge: session.challenge ? challengeOf(session.challenge) : NONE,
    Match: spoken(session.match),
    Camera: session.camera ? cameraOf(session.camera) : NONE,
    ...policyOf(session),
    Model: session.model,
    Created: new Date(session.created_at * 1000).toLocaleString(),
    Expires: new Date(session.expires_at * 1000).toLocaleString(),
  };
  const list = byId("facts");
  Object.entries(facts).forEach(([name, content], position) => {
    if (!list.children[position]) list.append(html("div", {}, html("dt", {}, name), html("dd")));
    showContent(list.children[position].lastChild, content);
  });
}

function showVotes({ threshold, votes }) {
  const reach = Math.max(1, ...votes.map(({ score }) => Math.abs(score - threshold)));
  const bars = votes.map(({ index, at, score, live }) => ({
    index,
    live,
    strength: Math.abs(score - threshold) / reach,
    title: `${timeOfDay(at)}: ${score.toFixed(2)}`,
  }));
  plotVotes(byId("votes"), bars, {
    slots: VOTE_SLOTS,
    above: `live: from ${threshold.toFixed(2)} up to ${(threshold + reach).toFixed(2)}`,
    below: `attack: down to ${(threshold - reach).toFixed(2)}`,
  });
}

function showTimeline({ spans, coverage, authenticated_share }, createdAt) {
  const totalS = spans.at(-1)?.end_s || 1;
  const blocks = spans.map(({ start_s, end_s, state, authenticated }) => {
    const attributes = {
      class: state === "live" && !authenticated ? "unconfirmed" : "",
      "data-tone": toneOf(state),
      x: percent(start_s / totalS),
      width: `${Math.max(((end_s - start_s) / totalS) * 100, 0.2)}%`,
      height: "100%",
    };
    const title = `${timeOfDay(createdAt + start_s)}: ${spoken(state)}`;
    return svg("rect", attributes, svg("title", {}, title));
  });
  showContent(byId("strip"), svg("svg", { "aria-hidden": "true" }, ...blocks));
  const shares = `Judged ${percent(coverage)} of the time, authenticated ${percent(authenticated_share)}.`;
  const cut = spans.length > SPAN_ROWS ? ` The newest ${SPAN_ROWS} of ${count(spans.length)}:` : "";
  setText(byId("coverage"), shares + cut);
  const cells = ({ start_s, end_s, state, authenticated, reasons }) => [
    timeOfDay(createdAt + start_s),
    chip(state),
    duration(end_s - start_s),
    yesOrNo(authenticated),
    listed(reasons),
  ];
  const numbered = spans.map((span, number) => ({ ...span, number }));
  showRows(byId("spans"), numbered.slice(-SPAN_ROWS).reverse(), (span) => span.number, cells);
}

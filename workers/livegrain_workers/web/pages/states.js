// Each state's colour, and what it means to an operator.

export const STATES = {
  pending: { tone: "neutral", meaning: "Not enough evidence yet, or no majority." },
  live: { tone: "good", meaning: "Most of the last five windows look like a live person." },
  spoof: { tone: "bad", meaning: "Most of the last five windows look like a screen or a print." },
  no_face: { tone: "warning", meaning: "There is no face to judge." },
  multiple_faces: { tone: "warning", meaning: "There is more than one face." },
  poor_quality: { tone: "warning", meaning: "The picture is too poor to judge either way." },
  different_person: { tone: "bad", meaning: "The face does not match." },
  stale: { tone: "warning", meaning: "The newest evidence is more than 3 s old." },
  ended: { tone: "neutral", meaning: "The session is over." },
};

export function toneOf(state) {
  return STATES[state]?.tone ?? "neutral";
}

export const NONE = "–";

export function listed(codes) {
  return codes.filter(Boolean).map(spoken).join(", ") || NONE;
}

/** "too_dark" as "too dark". */
export function spoken(code) {
  return code.replaceAll("_", " ");
}

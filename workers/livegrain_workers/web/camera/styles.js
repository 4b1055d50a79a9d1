// A constructed style sheet needs no `style-src` in the page's CSP, and no second request.
import { CUE_STYLES } from "./cue-styles.js";

export const STYLES = new CSSStyleSheet();
STYLES.replaceSync(`
:host { display: block; max-width: 40rem; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }

.frame {
  --accent: var(--livegrain-accent, #3560d8);
  --radius: var(--livegrain-radius, 14px);
  --on-accent: var(--livegrain-on-accent, #fff);
  --good: var(--livegrain-good, #34d399);
  --tone: #fff;
  --stage-height: 60svh;
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.75rem;
  outline: none;
}
[data-tone="good"] { --tone: var(--good); }
[data-tone="warning"] { --tone: var(--livegrain-warning, #fbbf24); }
[data-tone="bad"] { --tone: var(--livegrain-bad, #f87171); }

.stage {
  position: relative;
  --shape: calc(4 / 3);
  width: min(100%, var(--stage-height) * var(--shape));
  margin-inline: auto;
  aspect-ratio: var(--shape);
  overflow: hidden;
  border-radius: var(--radius);
  background: var(--livegrain-stage, #151a24);
}
video, .guide { position: absolute; inset: 0; width: 100%; height: 100%; }
video.mirrored { scale: -1 1; }
.frame:not(.filming) :is(video, .guide), .filming .symbol { display: none; }

path { fill: none; stroke-linecap: round; stroke-linejoin: round; }
.shade { fill: #0006; fill-rule: evenodd; }
.oval { stroke: var(--tone); stroke-width: 0.5; opacity: 0.8; transition: stroke 0.6s; }
.ring {
  stroke: var(--tone);
  stroke-width: 1.2;
  stroke-linecap: butt;
  stroke-dasharray: 1.01;
  transition: stroke 0.6s, stroke-dashoffset 0.5s linear;
}
.prompting .oval { opacity: 0.5; }
.prompting .ring { stroke: var(--good); stroke-width: 2.4; transition-duration: 0.12s; }

.symbol {
  position: absolute;
  inset: 50% auto auto 50%;
  translate: -50% -50%;
  width: clamp(3rem, 14%, 5rem);
  padding: 0.7rem;
  border-radius: 50%;
  background: #ffffff14;
  stroke: var(--tone);
  stroke-width: 1.6;
}
.countdown {
  position: absolute;
  inset: auto auto 0.5rem 50%;
  translate: -50%;
  padding: 0.2em 0.8em;
  border-radius: 1em;
  font-weight: 700;
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
  color: var(--tone);
  background: #000c;
}
.calling .stage { outline: 4px solid var(--tone); animation: call 0.9s 6 alternate; }
@keyframes call { to { box-shadow: 0 0 0 0.9rem color-mix(in srgb, var(--tone) 55%, transparent); } }

.words { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.75rem; flex: 1 1 100%; min-width: 0; }
#message { min-height: 2.9em; text-align: center; line-height: 1.35; }
.headline { display: block; font-size: 1.1em; font-weight: 600; text-wrap: balance; }
.detail { display: block; font-size: 0.9em; text-wrap: balance; }

.controls { display: flex; flex-wrap: wrap; gap: 0.5rem; justify-content: center; }
button, select {
  min-height: 2.75rem;
  max-width: 100%;
  padding: 0 1.1rem;
  border: 1px solid color-mix(in srgb, currentColor 45%, transparent);
  border-radius: calc(var(--radius) * 0.6);
  font: inherit;
  color: inherit;
  background: none;
  cursor: pointer;
}
select { text-overflow: ellipsis; }
option { color: CanvasText; background: Canvas; }
button { font-weight: 600; }
button:not(.quiet) { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
:is(button, select):focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
${CUE_STYLES}
/* Both forms lie over the page, so they bring their own background. */
.frame[popover], :host([compact]) .frame {
  padding: 0.6rem;
  border: 1px solid color-mix(in srgb, CanvasText 25%, transparent);
  border-radius: calc(var(--radius) + 0.4rem);
  color: CanvasText;
  background: Canvas;
  box-shadow: 0 0.4rem 1.6rem #0005;
}
:host([compact]) { width: fit-content; }
:host([compact]) .frame, :host([compact]) .place:has([popover]) { width: min(var(--open-width, 20rem), 100vw - 1rem); }
:host([compact]) .frame { --stage-height: 45svh; font-size: 0.9em; }
:host([compact]) .calm { width: var(--livegrain-compact-width, 9rem); padding: 0.35rem; gap: 0.25rem; font-size: 0.75em; }
:host([compact]) .calm .words { flex-basis: 100%; gap: 0.25rem; }
:host([compact]) .calm #message { min-height: 0; }
:host([compact]) .calm :is(.detail, .guide, select:not(:focus)) { display: none; }
:host([compact]) .calm :is(button, select) { min-height: 1.75rem; padding: 0 0.5rem; }
/* Near the top of the screen, which is where most cameras are. */
.frame[popover] { position: fixed; inset: 0.5rem 0 auto; width: min(var(--open-width, 26rem), 100vw - 1rem); margin: 0 auto; }

/* A phone on its side has room for the words only beside the picture. */
@media (max-height: 32rem) and (orientation: landscape) {
  .place { --open-width: 34rem; }
  .words { flex-basis: 11rem; }
  :host([compact]) .frame { --stage-height: 60svh; }
}

@media (prefers-reduced-motion: reduce) { * { transition: none !important; animation: none !important; } }
`);

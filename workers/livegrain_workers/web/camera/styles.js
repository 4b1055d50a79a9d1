// A constructed style sheet needs no `style-src` in the page's CSP, and no second request.

export const STYLES = new CSSStyleSheet();
STYLES.replaceSync(`
:host { display: block; max-width: 40rem; }
:host([hidden]), [hidden] { display: none; }
* { box-sizing: border-box; }

.frame {
  --accent: var(--livegrain-accent, #3560d8);
  --radius: var(--livegrain-radius, 14px);
  --tone: #fff;
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 0.75rem;
}
[data-tone="good"] { --tone: var(--livegrain-good, #34d399); }
[data-tone="warning"] { --tone: var(--livegrain-warning, #fbbf24); }
[data-tone="bad"] { --tone: var(--livegrain-bad, #f87171); }

.stage {
  position: relative;
  --shape: calc(4 / 3);
  width: min(100%, 66svh * var(--shape));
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

.symbol, .arrow {
  position: absolute;
  top: 50%;
  translate: 0 -50%;
  width: clamp(3rem, 14%, 5rem);
  padding: 0.7rem;
  border-radius: 50%;
}
.symbol { left: 50%; translate: -50% -50%; background: #ffffff14; stroke: var(--tone); stroke-width: 1.6; }

/* Physical sides, in any writing direction: the screen's left is the person's own left. */
.arrow { display: none; background: var(--accent); stroke: var(--livegrain-on-accent, #fff); stroke-width: 2.6; }
[data-turn="left"] .arrow { display: block; left: 4%; }
[data-turn="right"] .arrow { display: block; right: 4%; scale: -1 1; }
.clock { position: absolute; inset: auto 0 0; height: 6px; background: #fff; transition: scale 1s linear; }
[data-turn=""] .clock { display: none; }

.message { min-height: 2.9em; text-align: center; line-height: 1.35; }
.headline { display: block; font-size: 1.1em; font-weight: 600; text-wrap: balance; }
.detail { display: block; font-size: 0.9em; }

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
button:not(.quiet) { border-color: var(--accent); background: var(--accent); color: var(--livegrain-on-accent, #fff); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }

@media (prefers-reduced-motion: reduce) { * { transition: none !important; } }
`);

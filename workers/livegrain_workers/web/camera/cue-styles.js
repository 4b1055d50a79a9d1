// How cue.js looks. Sides are physical in any writing direction, because in the mirrored preview
// the screen's left is the person's own left.

export const CUE_STYLES = `
.cue { position: absolute; inset: 0; container-type: size; }
.figure, .arrow { position: absolute; background: var(--accent); stroke: var(--on-accent); box-shadow: 0 0 0 2px #fff; }
.figure { top: 3cqh; left: 50%; translate: -50%; width: 32cqmin; border-radius: 22%; fill: none; stroke-width: 2.6; }
[data-action="hold"] .figure { background: #000a; stroke: #fff; }
.eyes { stroke-width: 4; }
.lips { fill: var(--on-accent); stroke: none; transform: scaleY(0.25); }
.head, .features, .lips { transform-box: fill-box; transform-origin: center; }

/* Each rule holds the end of its move, which is what shows where motion is turned off. */
[data-action="left"] .features { transform: translateX(-7px) scaleX(0.7); }
[data-action="right"] .features { transform: translateX(7px) scaleX(0.7); }
[data-action="up"] .features { transform: translateY(-9px) scaleY(0.65); }
[data-action="nearer"] .head { transform: scale(1.25); }
[data-action="mouth"] .lips { transform: translateY(-1px) scale(1.35); }
[data-action="mouth"] .nose { visibility: hidden; }
[data-action="nearer"] .head { --rest: scale(0.75); }
[data-action="mouth"] .lips { --rest: scaleY(0.25); }
:is([data-action="left"], [data-action="right"], [data-action="up"]) .features,
[data-action="nearer"] .head, [data-action="mouth"] .lips {
  animation: from-rest 1.1s cubic-bezier(0.2, 1, 0.2, 1) infinite;
}
@keyframes from-rest { from { transform: var(--rest, none); } }

.arrow { display: none; top: 50%; translate: 0 -50%; width: 20cqmin; padding: 3.5cqmin; border-radius: 50%; stroke-width: 2.6; }
[data-action="left"] .arrow { display: block; left: 3%; }
[data-action="right"] .arrow { display: block; right: 3%; scale: -1 1; }

.footer {
  position: absolute;
  inset: auto 0 0;
  display: flex;
  align-items: center;
  gap: 0.75rem;
  padding: 0.45rem 0.9rem;
  background: #000c;
}
.steps { display: flex; gap: 0.35rem; }
.steps i { width: 0.75rem; height: 0.75rem; border: 2px solid #fff; border-radius: 50%; }
.steps .now { background: #fff; }
.steps .done { border-color: var(--good); background: var(--good); }
.track { flex: 1; height: 0.4rem; overflow: hidden; border-radius: 0.2rem; background: #fff3; }
.clock { height: 100%; background: var(--livegrain-warning, #fbbf24); transform-origin: left; transition: scale 0.15s linear; }
`;

// A click acts only on what the user could read before it. So when a control that changes something has just been clicked, or
// has just arrived beneath a pointer at rest, its place is covered for a moment. Moving off that place uncovers it at once.

/** Our own controls, and the Undo of a note. */
const ACTS = "[data-acts], [data-sonner-toast] [data-button]";

const READING_MS = 1000;
const POLL_MS = 50;

/** A control that the user has scrolled to has not taken anybody by surprise. */
const SCROLLING_MS = 400;

let uncover = () => {};

/** The control that has had its moment beneath the cover. */
let uncovered: Element | null | undefined;

function cover(control: Element): void {
  uncover();
  uncovered = control;
  const { left, top, width, height } = control.getBoundingClientRect();
  const shield = document.createElement("div");
  shield.dataset.shield = "";
  shield.className = "pointer-events-auto fixed z-[2147483647]";
  Object.assign(shield.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  let until = performance.now() + READING_MS;
  const timer = setInterval(() => {
    if (control.isConnected && control.ariaBusy === "true") until = performance.now() + READING_MS;
    const beneath = document.elementsFromPoint(left + width / 2, top + height / 2).find((it) => it.matches(ACTS));
    if (beneath && beneath !== uncovered) until = performance.now() + READING_MS;
    uncovered = beneath;
    if (performance.now() > until) uncover();
  }, POLL_MS);
  uncover = () => {
    clearInterval(timer);
    shield.remove();
  };
  // A dialog would take these for a click outside it, and close.
  for (const type of ["pointerdown", "mousedown", "click"])
    shield.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
    });
  shield.onpointerleave = ({ pointerType }) => pointerType === "mouse" && uncover();
  shield.onwheel = () => uncover();
  document.body.append(shield);
}

const closest = ({ target }: Event, selector: string) => (target instanceof Element ? target.closest(selector) : null);

export function guardClicks(): void {
  const last = { x: -1, y: -1, scrolledAt: -Infinity };

  addEventListener("pointermove", ({ clientX: x, clientY: y }) => Object.assign(last, { x, y }), true);
  addEventListener("wheel", () => Object.assign(last, { scrolledAt: performance.now() }), { passive: true });
  addEventListener("pointerover", (event) => {
    if (closest(event, "[data-shield]")) return;
    const control = closest(event, ACTS);
    const isAtRest = event.pointerType === "mouse" && event.clientX === last.x && event.clientY === last.y;
    const isExpected = control === uncovered || performance.now() - last.scrolledAt < SCROLLING_MS;
    uncovered = null;
    if (control && isAtRest && !isExpected) cover(control);
  });
  addEventListener(
    "click",
    (event) => {
      // The count of clicks is 0 for a key press, and 2 for the second half of a double click.
      const control = closest(event, ACTS);
      if (!control || event.detail === 0) return;
      if (event.detail === 1) return cover(control);
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}

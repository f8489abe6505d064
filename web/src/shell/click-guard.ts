// A click acts only on what the user could read before it. So when a control that changes something has just been clicked, or
// has just arrived beneath a pointer at rest, its place is covered for a moment. Moving off that place uncovers it at once.

import { toast } from "sonner";

/** Our own controls, and the Undo of a note. */
const ACTS = "[data-acts], [data-sonner-toast] [data-button]";

const READING_MS = 1000;
const POLL_MS = 50;

/** A control that the user has scrolled to has not taken anybody by surprise. */
const SCROLLING_MS = 400;

/** A tap this soon after a change was begun before it. */
const AIMING_MS = 600;
const SHIFT_PIXELS = 8;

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
  for (const type of ["pointerdown", "mousedown", "click"]) shield.addEventListener(type, refuse);
  shield.onpointerleave = ({ pointerType }) => pointerType === "mouse" && uncover();
  shield.onwheel = () => uncover();
  document.body.append(shield);
}

const closest = ({ target }: Event, selector: string) => (target instanceof Element ? target.closest(selector) : null);

function refuse(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

const heightInPage = (element: Element | null): number =>
  element instanceof HTMLElement ? element.offsetTop + heightInPage(element.offsetParent) : 0;

/** A finger does not hover, so nothing says what it was aiming at. A tap is refused if its control has only just got there. */
function guardTaps(): void {
  const places = new WeakMap<Element, { top: number; since: number }>();
  function look(): void {
    for (const control of document.querySelectorAll(ACTS)) {
      const top = heightInPage(control);
      if (!(Math.abs((places.get(control)?.top ?? Number.NaN) - top) < SHIFT_PIXELS))
        places.set(control, { top, since: performance.now() });
    }
  }
  new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
  addEventListener(
    "click",
    (event) => {
      const control = event.pointerType === "touch" && closest(event, ACTS);
      if (!control || performance.now() - (places.get(control)?.since ?? 0) > AIMING_MS) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      toast("The page had just changed, so nothing was done.");
    },
    true,
  );
}

export function guardClicks(): void {
  if (navigator.maxTouchPoints > 0) guardTaps();
  let pressed = { control: document.body as Element, at: -Infinity };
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
      if (!control) return;
      const isRepeat =
        event.detail === 0
          ? control === pressed.control && performance.now() - pressed.at < READING_MS
          : event.detail > 1;
      if (isRepeat) refuse(event);
      else if (event.detail === 0) pressed = { control, at: performance.now() };
      else cover(control);
    },
    true,
  );
}

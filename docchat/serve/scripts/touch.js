// Fingers: swiping, selecting, the row of buttons, and when a phone's keyboard rises.

import {paste} from "./clipboard.js";
import {connection} from "./connection.js";

const HOLD_MS = 450, STILL_PIXELS = 10;
const ROWS_A_WHEEL_STEP = 2;
const WHEEL_UP = 64, WHEEL_DOWN = 65, SHIFT = 4;
const terminal = document.getElementById("terminal");
const isTouchScreen = matchMedia("(pointer: coarse)").matches;
export const field = () => terminal.querySelector("textarea");
const screenBox = () => terminal.querySelector(".xterm-screen").getBoundingClientRect();

let typingBoxes = [];
connection.addEventListener("typing_boxes", ({detail}) => { typingBoxes = detail.boxes; });

function cellAt({clientX, clientY}) {
  const box = screenBox();
  return {
    column: Math.max(0, Math.floor((clientX - box.left) / box.width * connection.size.width)),
    row: Math.max(0, Math.floor((clientY - box.top) / box.height * connection.size.height)),
  };
}

function isInTypingBox(point) {
  const {column, row} = cellAt(point);
  return typingBoxes.some(([x, y, width, height]) => column >= x && column < x + width && row >= y && row < y + height);
}

// The field always has the focus, since the app needs it to; its input mode decides whether a keyboard shows.
export function takeFocus(showsKeyboard) {
  const mode = showsKeyboard ? "text" : "none";
  if (isTouchScreen && field().inputMode !== mode) {
    field().inputMode = mode;
    field().blur();  // Safari reads the mode only when the focus arrives.
  }
  field().focus();
}

terminal.addEventListener("mousedown", event => takeFocus(event.isTrusted && isInTypingBox(event)), true);

// The emulator ignores fingers while an app has the mouse. So a swipe is told as a wheel, and a hold as a drag.
let last = null, holdTimer = null, isSelecting = false;

function tellMouse(target, kind, buttons) {
  target.dispatchEvent(new MouseEvent(kind, {...last, buttons, bubbles: true, cancelable: true}));
}

terminal.addEventListener("touchstart", ({touches, target}) => {
  last = {clientX: touches[0].clientX, clientY: touches[0].clientY};
  clearTimeout(holdTimer);
  if (touches.length > 1) return;
  holdTimer = setTimeout(() => {
    isSelecting = true;
    tellMouse(target, "mousedown", 1);
  }, HOLD_MS);
}, {passive: true});

terminal.addEventListener("touchmove", ({touches, target}) => {
  if (touches.length > 1) return;
  const {clientX, clientY} = touches[0];
  if (isSelecting) {
    last = {clientX, clientY};
    return tellMouse(target, "mousemove", 1);
  }
  if (Math.hypot(clientX - last.clientX, clientY - last.clientY) > STILL_PIXELS) clearTimeout(holdTimer);
  const step = ROWS_A_WHEEL_STEP * screenBox().height / connection.size.height;
  const isSideways = Math.abs(last.clientX - clientX) > Math.abs(last.clientY - clientY);
  const distance = isSideways ? last.clientX - clientX : last.clientY - clientY;
  const steps = Math.floor(Math.abs(distance) / step);
  if (!steps) return;
  last = {clientX, clientY};
  for (let done = 0; done < steps; done++) turnWheel(Math.sign(distance), isSideways);
}, {passive: true});

// With Shift, a wheel scrolls sideways. The emulator drops that, so the terminal's report of it is written here.
function turnWheel(direction, isSideways) {
  const {column, row} = cellAt(last);
  const button = (direction < 0 ? WHEEL_UP : WHEEL_DOWN) + (isSideways ? SHIFT : 0);
  connection.tell("stdin", `\x1b[<${button};${column + 1};${row + 1}M`);
}

for (const kind of ["touchend", "touchcancel"]) {
  terminal.addEventListener(kind, event => {
    clearTimeout(holdTimer);
    if (!isSelecting) return;
    isSelecting = false;
    if (event.cancelable) event.preventDefault();  // Or a click would follow, and clear the selection.
    tellMouse(event.target, "mouseup", 0);
  });
}

// A hold would also open the browser's menu for a picture, since the screen is a canvas.
terminal.addEventListener("contextmenu", event => {
  if (event.pointerType !== "touch") return;
  event.preventDefault();
  event.stopPropagation();
}, true);

for (const button of document.querySelectorAll("#keys button")) {
  // Taking the focus would close the phone's keyboard.
  button.addEventListener("mousedown", event => event.preventDefault());
}
for (const button of document.querySelectorAll("#keys [data-code]")) {
  button.addEventListener("click", () => {
    // Until a key comes up again, the emulator drops text that arrives without keys, as dictation does.
    for (const kind of ["keydown", "keyup"]) {
      field().dispatchEvent(new KeyboardEvent(kind, {keyCode: Number(button.dataset.code), cancelable: true}));
    }
  });
}
document.getElementById("copy").addEventListener("click", () => connection.tell("copy", {or_last: true}));
document.getElementById("paste").addEventListener("click", paste);
document.getElementById("keyboard").addEventListener("click", () => takeFocus(field().inputMode === "none"));

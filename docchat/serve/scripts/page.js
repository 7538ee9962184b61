// Sets the terminal emulator up, and gives the browser the keys that its users expect it to have.

import {connection} from "./connection.js";
import {takeFocus} from "./touch.js";

const PHONE_COLUMNS = 46, CELL_WIDTH_IN_EMS = 0.6, LARGEST_FONT = 15;
const CTRL_J = "\n", CTRL_R = "\x12";
const BROWSERS_LETTERS = ["V", "R", "L"];  // With Ctrl: paste, reload, and the address bar.
const terminal = document.getElementById("terminal");

terminal.dataset.sessionWebsocketUrl = new URL("ws", location.href).href;
terminal.dataset.fontSize = Math.min(LARGEST_FONT, Math.floor(innerWidth / PHONE_COLUMNS / CELL_WIDTH_IN_EMS));

// A download's address must be relative to the page to keep the token.
const openWindow = window.open.bind(window);
window.open = (url, ...rest) => openWindow(url?.replace(`${location.origin}/download/`, "download/"), ...rest);

// Under device emulation this box is in the wrong pixels, and the emulator would draw at twice the size.
// It does without, as it does in Safari.
const observe = ResizeObserver.prototype.observe;
ResizeObserver.prototype.observe = function (target, options) {
  if (String(options?.box) !== "device-pixel-content-box") observe.call(this, target, options);
};

// Cells are measured once, so the font has to come first.
const connect = window.onload;
window.onload = () => document.fonts.load('16px "Roboto Mono"').finally(connect);

// The focus is reported to the app, so it is taken only once the app has drawn.
new MutationObserver((changes, observer) => {
  if (!document.body.classList.contains("-first-byte")) return;
  observer.disconnect();
  takeFocus(false);
}).observe(document.body, {attributeFilter: ["class"]});

// The app misses any change of focus while the connection is down.
connection.addEventListener("session", () => {
  if (terminal.contains(document.activeElement)) connection.tell("focus");
});

// Safari lays its keyboard over the page, which would hide the input box.
visualViewport.addEventListener("resize", () => {
  document.body.style.height = `${visualViewport.height * visualViewport.scale}px`;
  scrollTo(0, 0);
  window.onresize?.();
});

// This listener runs before the emulator's, which would send every key to the app.
terminal.addEventListener("keydown", event => {
  // The code names the same letter on a keyboard of any alphabet. AltGr counts as Ctrl and Alt, and types text.
  const letter = String.fromCharCode(event.keyCode);
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (event.key === "F5" || (isShortcut && BROWSERS_LETTERS.includes(letter))) return event.stopPropagation();
  if (isShortcut && letter === "C") connection.tell("copy", {or_last: false});
  else if (event.key === "Enter" && event.shiftKey && !event.isComposing) connection.tell("stdin", CTRL_J);
  else if (event.altKey && !event.ctrlKey && letter === "R") connection.tell("stdin", CTRL_R);
  else return;
  event.preventDefault();
  event.stopPropagation();
}, true);

for (const button of document.querySelectorAll(".reload")) button.addEventListener("click", () => location.reload());

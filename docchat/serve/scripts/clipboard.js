// The browser's clipboard. "Copied" is said here and not by the app, because only the page can know.

import {connection} from "./connection.js";

const TOAST_MS = 2500;
const START_PASTE = "\x1b[200~", END_PASTE = "\x1b[201~";
const toast = document.getElementById("toast");
const copyDialog = document.getElementById("copy-by-hand"), pasteDialog = document.getElementById("paste-by-hand");
let toastTimer = null;

function say(sentence) {
  toast.textContent = sentence;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

// Over plain HTTP there is no navigator.clipboard, but the older command works just after a key or tap.
function copyByCommand(text) {
  let wasAsked = false;
  const fill = event => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
    wasAsked = true;
  };
  addEventListener("copy", fill, true);
  const wasAllowed = document.execCommand("copy");
  removeEventListener("copy", fill, true);
  return wasAllowed && wasAsked;
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text);
  }
}

connection.addEventListener("copy", async ({detail: {text, what}}) => {
  if (await copy(text)) return say(`Copied ${what}.`);
  const box = copyDialog.querySelector("textarea");
  box.value = text;
  copyDialog.querySelector("button").onclick = async () => {
    box.select();
    if (!await copy(text)) return;
    copyDialog.close();
    say(`Copied ${what}.`);
  };
  copyDialog.showModal();
  box.select();
});

function insert(text) {
  // An escape character could end the paste early, and what follows would be taken for keys.
  if (text) connection.tell("stdin", START_PASTE + text.replaceAll("\x1b", "") + END_PASTE);
  else say("There is no text to paste.");
}

export async function paste() {
  try {
    insert(await navigator.clipboard.readText());
  } catch {
    pasteDialog.querySelector("textarea").value = "";
    pasteDialog.showModal();
  }
}

pasteDialog.querySelector("button").onclick = () => {
  pasteDialog.close();
  insert(pasteDialog.querySelector("textarea").value);
};

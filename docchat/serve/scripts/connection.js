// The connection to the app. It finds the tab's session again after a reload, Back or a loss of signal.

const ENDED = 4000, MOVED = 4001;  // The closing codes of visit.py.
const FIRST_RETRY_MS = 250, LONGEST_RETRY_MS = 5000, PING_MS = 15000;
const FORBIDDEN = 403;
const NAME_KEY = "docchat-session";
const RealWebSocket = WebSocket;

// A browser that is set to keep no site data throws at the mere mention of its storage.
function stored(kind, name) {
  try {
    if (name) window[kind].setItem(NAME_KEY, name);
    return window[kind].getItem(NAME_KEY) ?? "";
  } catch {
    return "";
  }
}

// The terminal emulator takes this for its WebSocket, and never sees it close.
// Each message of text is also an event, named by its kind.
class Connection extends EventTarget {
  size = {width: 80, height: 24};
  #socket = null;
  #name = "";
  #unsent = [];
  #retryMs = FIRST_RETRY_MS;
  #retry = null;
  #isHeard = true;
  #isOver = false;

  open(address) {
    const query = new URL(address).searchParams;
    this.size = {width: Number(query.get("width")), height: Number(query.get("height"))};
    this.addEventListener("session", ({detail}) => this.#joined(detail));
    addEventListener("online", () => this.#connect());
    setInterval(() => this.#ping(), PING_MS);
    this.#connect();
    return this;
  }

  // What is typed while the connection is down is sent when it is back.
  send(text) {
    const [kind, value] = JSON.parse(text);
    if (kind === "resize") this.size = value;
    if (this.#socket?.readyState === RealWebSocket.OPEN) this.#socket.send(text);
    else if (kind === "stdin" && !this.#isOver) this.#unsent.push(text);
  }

  tell(kind, value) {
    this.send(JSON.stringify([kind, value]));
  }

  #connect() {
    if (this.#isOver) return;
    clearTimeout(this.#retry);
    this.#drop();
    const query = new URLSearchParams({...this.size, session: this.#name || stored("sessionStorage")});
    if (this.#name) query.set("again", "1");
    else query.set("last", stored("localStorage"));
    // The address is relative to the page, so it keeps the token and works through a tunnel or proxy.
    const socket = this.#socket = new RealWebSocket(new URL(`ws?${query}`, location.href).href.replace(/^http/, "ws"));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.dispatchEvent(new Event("open"));
      for (const text of this.#unsent.splice(0)) socket.send(text);
    };
    socket.onmessage = ({data}) => this.#hear(data);
    socket.onclose = ({code}) => this.#closed(code);
    this.#isHeard = true;
  }

  #drop() {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #hear(data) {
    this.#isHeard = true;
    this.dispatchEvent(new MessageEvent("message", {data}));
    if (typeof data !== "string") return;
    const [kind, detail] = JSON.parse(data);
    this.dispatchEvent(new CustomEvent(kind, {detail}));
  }

  #joined(name) {
    this.#name = name;
    this.#retryMs = FIRST_RETRY_MS;
    stored("sessionStorage", name);
    stored("localStorage", name);
    delete document.body.dataset.state;
  }

  // A phone that loses its signal is not told so; only silence shows it.
  #ping() {
    if (!this.#socket) return;
    if (!this.#isHeard) return this.#closed();
    this.#isHeard = false;
    this.tell("ping", String(Date.now()));
  }

  #closed(code) {
    this.#drop();
    if (code === ENDED) return this.#giveUp("ended");
    if (code === MOVED) return this.#giveUp("moved");
    document.body.dataset.state = "away";
    this.#retry = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    // A server that was started again has another token, and a WebSocket does not tell why it was refused.
    if (this.#retryMs < LONGEST_RETRY_MS) return;
    fetch("./", {method: "HEAD"}).then(reply => reply.status === FORBIDDEN && this.#giveUp("ended"), () => {});
  }

  #giveUp(state) {
    this.#isOver = true;
    this.#drop();
    document.body.dataset.state = state;
  }
}

export const connection = new Connection();
window.WebSocket = function (address) { return connection.open(address); };

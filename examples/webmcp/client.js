// A Client is one pairing with vtcode. It keeps its token alive, and reconnects
// when the connection is lost. The token stays in memory, so a reload needs a new code.
export class Client {
  #url;
  #handlers;
  #socket;
  #token;
  #keepAlive;
  #sequence = 0;
  #lastID = 0;
  #pending = new Map();

  // handlers has event(frame), lost(reason) and resumed(missedEvents).
  static async pair(url, code, handlers) {
    const client = new Client();
    client.#url = url;
    client.#handlers = handlers;
    await client.#connect({ code });
    return client;
  }

  // The promise has the request's ID, for cancelling it.
  request(type, fields) {
    const id = String(++this.#lastID);
    const answer = new Promise((resolve, reject) => {
      if (this.#socket.readyState !== WebSocket.OPEN) throw new Error("The connection is closed.");
      this.#pending.set(id, { resolve, reject });
      this.#socket.send(JSON.stringify({ type, request_id: id, token: this.#token, ...fields }));
    });
    return Object.assign(answer, { id });
  }

  close() {
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#abandon("The connection was closed.");
  }

  async #connect(credentials) {
    const socket = this.#socket = new WebSocket(this.#url);
    await new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onclose = () => reject(new Error(`The connection was refused. Check the URL, and that vtcode pairs with ${location.origin}.`));
    });
    socket.onmessage = message => this.#receive(JSON.parse(message.data));
    socket.onclose = ({ reason }) => this.#abandon(reason || "The connection was lost.");
    let paired;
    try {
      paired = await this.request("pair", credentials);
    } catch (error) {
      this.close();
      throw error;
    }
    this.#token = paired.token;
    socket.onclose = closing => this.#reconnect(closing);
    // A failure here closes the connection, which is reported.
    this.#keepAlive = setInterval(() => this.request("status").catch(() => {}), paired.expires_in_secs * 1000 / 5);
    return paired;
  }

  async #reconnect({ code, reason }) {
    const unpaired = 1001;
    reason ||= "The connection was lost.";
    this.#abandon(reason);
    this.#handlers.lost(reason);
    if (code === unpaired) return;
    try {
      const { gap } = await this.#connect({ resume_token: this.#token, after_sequence: this.#sequence });
      this.#handlers.resumed(gap);
    } catch (error) {
      this.#handlers.lost(`${reason} ${error.message}`);
    }
  }

  #abandon(reason) {
    clearInterval(this.#keepAlive);
    for (const { reject } of this.#pending.values()) reject(new Error(reason));
    this.#pending.clear();
  }

  #receive(frame) {
    if (frame.type === "event") {
      this.#sequence = frame.sequence;
      this.#handlers.event(frame);
      return;
    }
    const waiting = this.#pending.get(frame.request_id);
    this.#pending.delete(frame.request_id);
    if (frame.ok) waiting?.resolve(frame.payload);
    else waiting?.reject(Object.assign(new Error(frame.error.message), { code: frame.error.code }));
  }
}

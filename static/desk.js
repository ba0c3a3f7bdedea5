"use strict";

// The desk shows the next pair at once, and saves answers behind it. An answer waits in the
// browser's storage until the server has it; its receipt lets the server ignore a second copy.
{
  const JUST_SHOWN_MS = 250;
  const RETRY_MS = 2000;
  const TIMEOUT_MS = 15000;
  const LOOK_EVERY_MS = 5000;
  const IDLE_MS = 120000; // looking renews the leases, so it must end when the person leaves

  const byId = (id) => document.getElementById(id);
  const { owner, url, updateUrl, signIn } = byId("desk").dataset;
  const cards = byId("cards");
  const storageKey = `unsaved answers of ${owner} for ${url}`;
  const comments = new Map(); // by pair, in case a refused answer's pair comes back
  let lastActed = Date.now();
  let isSending = false;
  let isClosed = false;
  let wantsResults = false; // they must include the answers that are still on their way

  const outbox = () => JSON.parse(localStorage.getItem(storageKey) ?? "[]");
  const store = (entries) =>
    entries.length ? localStorage.setItem(storageKey, JSON.stringify(entries)) : localStorage.removeItem(storageKey);
  const isRetracing = ({ undo, redo }) => Boolean(undo ?? redo);
  const isUnsaved = (card) => outbox().some(({ pair }) => pair === card.dataset.pair);
  const cardOf = (pair) => [...cards.children].find((card) => card.dataset.pair === pair);

  function say(id, text, ...more) {
    byId(id).hidden = !text;
    byId(id).replaceChildren(text, ...more);
  }

  function offer(move, step = "", summary = "") {
    const button = byId("steps").elements[move];
    Object.assign(button, { hidden: !step, value: step });
    button.querySelector(".summary").textContent = summary;
  }

  // Only the server knows which pair an undo brings back, so none is on show until it has said.
  function show() {
    const unsaved = outbox();
    const isBlank = isClosed || unsaved.some(isRetracing);
    [...cards.children].forEach((card, place) => (card.hidden = isBlank || place > 0));
    byId("no-question").hidden = isClosed || (!isBlank && cards.children.length > 0);
    byId("nothing-left").hidden = unsaved.length > 0;
    byId("waiting").hidden = unsaved.length === 0;
    if (isBlank || unsaved.length) {
      const { receipt, summary } = isBlank ? {} : unsaved.at(-1);
      offer("undo", receipt, summary);
      offer("redo");
    }
  }

  // The card on show stays unless it `mustGo`: someone is reading it.
  function update(html, mustGo, isAnswered) {
    const sent = new DOMParser().parseFromString(html, "text/html");
    const typed = new Map([...cards.children].map((card) => [card.dataset.pair, card.elements.comment.value]));
    const before = cards.firstElementChild?.dataset.pair;
    const progress = sent.getElementById("progress");
    if (progress.textContent !== byId("progress").textContent || mustGo || isAnswered) byId("progress").replaceWith(progress);
    for (const button of sent.querySelectorAll("#steps button")) {
      offer(button.name, button.value, button.querySelector(".summary").textContent);
    }
    byId("said").append(...sent.getElementById("said").children);
    for (const card of [...cards.children].slice(mustGo ? 0 : 1)) card.remove();
    for (const card of [...sent.getElementById("cards").children]) {
      const { pair } = card.dataset;
      if (isUnsaved(card) || cardOf(pair)) continue;
      cards.append(card);
      card.elements.comment.value ||= typed.get(pair) || comments.get(pair) || "";
      htmx.process(card);
    }
    if (cards.firstElementChild?.dataset.pair !== before) holdDecisions(JUST_SHOWN_MS);
  }

  async function request(address, body) {
    // From the cookie, because signing in again changes it.
    const token = document.cookie.match(/(?:^|; )samewise_csrf=([^;]*)/)?.[1] ?? "";
    try {
      const response = await fetch(address, {
        method: body ? "POST" : "GET",
        headers: { "HX-Request": "true", "X-CSRFToken": token },
        body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const isPlain = response.headers.get("Content-Type")?.startsWith("text/plain");
      return { status: response.status, isPlain, text: await response.text() };
    } catch {
      return { status: 0 };
    }
  }

  function post({ pair = "{}", receipt, summary, ...said }) {
    return request(url, new URLSearchParams({ ...JSON.parse(pair), ...said, submission: receipt, step: receipt, owner }));
  }

  // Returns whether trying again may help.
  function sayUnsaved({ status, isPlain, text }) {
    const count = outbox().length;
    const answers = count === 1 ? "1 answer is not saved" : `${count} answers are not saved`;
    if (status === 404 || (status === 403 && isPlain)) {
      const reason = status === 404 ? "You are no longer a member of this project, or it has been deleted." : text;
      say("unsaved", `${reason} ${answers}. This browser will try again when you next open the desk.`);
      return false;
    }
    if (status === 401 || status === 403) {
      const link = Object.assign(document.createElement("a"), { textContent: "Sign in again" });
      link.href = `${signIn}?next=${location.pathname}`;
      say("unsaved", `${answers} yet: you are signed out. Nothing is lost. `, link);
    } else {
      const reason = status ? "the server did not take it" : "the server cannot be reached";
      say("unsaved", `${answers} yet: ${reason}. Nothing is lost, and this page keeps trying.`);
    }
    return true;
  }

  function sayRefused({ pair, comment, summary }, reason) {
    const notice = Object.assign(document.createElement("p"), { className: "notice error" });
    notice.append(summary ? `Not saved: ${summary}. ` : "", reason, comment ? ` Your comment was: “${comment}”` : "");
    if (pair) {
      const href = `?${new URLSearchParams(JSON.parse(pair))}`;
      notice.append(" ", Object.assign(document.createElement("a"), { href, textContent: "Open the pair" }));
      comments.set(pair, comment);
    }
    byId("refused").append(notice);
  }

  // With no entry, it only looks for what has come ahead of the next card.
  async function exchange(entry) {
    const reply = await (entry ? post(entry) : request(updateUrl));
    const isRefused = entry && [400, 409].includes(reply.status);
    if (entry && reply.status !== 200 && !isRefused) {
      isClosed = !sayUnsaved(reply);
      if (!isClosed) await new Promise((resume) => setTimeout(resume, RETRY_MS));
      return;
    }
    const { status, text } = isRefused ? await request(updateUrl) : reply;
    store(outbox().filter(({ receipt }) => receipt !== entry?.receipt));
    say("unsaved", "");
    if (isRefused) sayRefused(entry, reply.isPlain ? reply.text : "");
    if (status === 200) update(text, isRefused || (entry && isRetracing(entry)), Boolean(entry));
  }

  // One request at a time, so that no reply is older than the one before.
  async function send() {
    if (isSending || isClosed) return;
    isSending = true;
    do {
      await exchange(outbox()[0]);
      show();
    } while (outbox().length && !isClosed);
    isSending = false;
    if (wantsResults && !isClosed) byId("see-results").submit();
  }

  function entryOf({ target: form, submitter }) {
    if (form.id === "steps") return { [submitter.name]: submitter.value };
    const { comment, version } = form.elements;
    const { summary } = submitter.dataset;
    return { pair: form.dataset.pair, verdict: submitter.value, comment: comment.value, version: version.value, summary };
  }

  byId("desk").addEventListener("submit", (event) => {
    event.preventDefault();
    wantsResults = event.target.id === "see-results";
    if (wantsResults) return void send();
    store([...outbox(), { ...entryOf(event), receipt: crypto.getRandomValues(new Uint32Array(3)).join("x") }]);
    if (event.target.matches(".question")) event.target.remove();
    for (const id of ["said", "refused"]) byId(id).replaceChildren();
    lastActed = Date.now();
    holdDecisions(JUST_SHOWN_MS);
    history.replaceState(null, "", location.pathname);
    show();
    scrollTo(0, 0);
    send();
  });

  // Back may show the page as it was left, with pairs that have been answered since.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  setInterval(() => !document.hidden && Date.now() - lastActed < IDLE_MS && send(), LOOK_EVERY_MS);

  for (const card of [...cards.children]) if (isUnsaved(card)) card.remove();
  show();
  if (outbox().length) send();
}

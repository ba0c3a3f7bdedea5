"use strict";

// The desk shows the next pair at once, and saves answers behind it. An answer waits in the
// browser's storage until the server has it; its receipt lets the server ignore a second copy.
{
  const DOUBLE_PRESS_MS = 250;
  const RETRY_MS = 2000;
  const TIMEOUT_MS = 15000;

  const byId = (id) => document.getElementById(id);
  const { owner, url, signIn } = byId("desk").dataset;
  const cards = byId("cards");
  const storageKey = `unsaved answers of ${owner} for ${url}`;
  const answered = []; // cards, so that Undo needs no server
  let lastPress = -Infinity;
  let isSending = false;

  const outbox = () => JSON.parse(localStorage.getItem(storageKey) ?? "[]");
  const store = (entries) =>
    entries.length ? localStorage.setItem(storageKey, JSON.stringify(entries)) : localStorage.removeItem(storageKey);
  const lastUnsaved = (pair) => outbox().findLast((entry) => entry.pair === pair)?.verdict;
  const awaitsAnswer = (card) => (lastUnsaved(card.dataset.pair) ?? "undo") === "undo";
  const cardOf = (pair) => [...cards.children].find((card) => card.dataset.pair === pair);
  const lastSaved = () =>
    [...document.querySelectorAll("[data-answered]")].map((row) => row.dataset.answered).find((pair) => !lastUnsaved(pair));

  function say(id, text, ...more) {
    byId(id).hidden = !text;
    byId(id).replaceChildren(text, ...more);
  }

  function show() {
    [...cards.children].forEach((card, place) => (card.hidden = place > 0));
    byId("no-question").hidden = cards.children.length > 0;
    byId("nothing-left").hidden = outbox().length > 0;
    byId("waiting").hidden = outbox().length === 0;
    byId("undo").hidden = !answered.length && !lastSaved();
  }

  function isSecondPress(event) {
    if (event.timeStamp - lastPress < DOUBLE_PRESS_MS) return true;
    lastPress = event.timeStamp;
    return false;
  }

  function record(pair, verdict, comment) {
    const receipt = crypto.getRandomValues(new Uint32Array(3)).join("x");
    store([...outbox(), { pair, verdict, comment, receipt }]);
    say("refused", "");
    history.replaceState(null, "", location.pathname);
  }

  // The card on show stays, whatever the server sends: someone is reading it.
  function update(html, entry) {
    const sent = new DOMParser().parseFromString(html, "text/html");
    byId("progress").replaceWith(sent.getElementById("progress"));
    for (const card of [...cards.children].slice(1)) card.remove();
    for (const card of [...sent.getElementById("cards").children]) {
      if (!awaitsAnswer(card) || cardOf(card.dataset.pair)) continue;
      const wasUndone = entry.verdict === "undo" && entry.pair === card.dataset.pair;
      wasUndone ? cards.prepend(card) : cards.append(card);
      htmx.process(card);
    }
  }

  async function post({ pair, ...said }) {
    // From the cookie, because signing in again changes it.
    const token = document.cookie.match(/(?:^|; )samewise_csrf=([^;]*)/)?.[1] ?? "";
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { "HX-Request": "true", "X-CSRFToken": token },
        body: new URLSearchParams({ ...JSON.parse(pair), ...said, owner }),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return { status: response.status, text: await response.text() };
    } catch {
      return { status: 0 };
    }
  }

  function sayUnsaved(status) {
    const count = outbox().length;
    const kept = count === 1 ? "1 answer is not saved yet" : `${count} answers are not saved yet`;
    if (status === 401 || status === 403) {
      const link = Object.assign(document.createElement("a"), { textContent: "Sign in again" });
      link.href = `${signIn}?next=${location.pathname}`;
      say("unsaved", `${kept}: you are signed out. Nothing is lost. `, link);
    } else {
      const reason = status ? "the server did not take it" : "the server cannot be reached";
      say("unsaved", `${kept}: ${reason}. Nothing is lost, and this page keeps trying.`);
    }
  }

  async function send() {
    if (isSending) return;
    isSending = true;
    for (let entry; (entry = outbox()[0]); ) {
      const { status, text } = await post(entry);
      if (status !== 200 && status !== 400) {
        sayUnsaved(status);
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
        continue;
      }
      store(outbox().filter(({ receipt }) => receipt !== entry.receipt));
      status === 200 ? update(text, entry) : say("refused", `That was not saved. ${text}`);
      show();
    }
    say("unsaved", "");
    isSending = false;
  }

  cards.addEventListener("submit", (event) => {
    event.preventDefault();
    if (isSecondPress(event)) return;
    const card = event.target;
    record(card.dataset.pair, event.submitter.value, card.elements.comment.value);
    answered.push(card);
    card.remove();
    show();
    scrollTo(0, 0);
    send();
  });

  byId("undo").addEventListener("click", (event) => {
    if (isSecondPress(event)) return;
    const card = answered.pop();
    record(card?.dataset.pair ?? lastSaved(), "undo", "");
    if (card) cards.prepend(card);
    show();
    send();
  });

  for (const card of [...cards.children]) if (!awaitsAnswer(card)) card.remove();
  show();
  send();
}

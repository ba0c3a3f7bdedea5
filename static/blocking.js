"use strict";

// Dragging a term, or an arrow key on its handle, presses a hidden button that asks for the move.
{
  let dragged = null;

  const move = (command) => {
    const button = document.getElementById("move-term");
    button.value = command;
    button.click();
  };
  const termAt = (event) => event.target.closest?.("[data-term]");
  const sideOf = (event, term) => {
    const { top, height } = term.getBoundingClientRect();
    return event.clientY < top + height / 2 ? "before" : "after";
  };
  const clearMarks = () => {
    for (const term of document.querySelectorAll("[data-drop]")) delete term.dataset.drop;
  };

  document.addEventListener("keydown", (event) => {
    const direction = { ArrowUp: "up", ArrowDown: "down" }[event.key];
    if (direction && event.target.matches(".handle")) {
      event.preventDefault();
      move(`${direction} ${termAt(event).dataset.term}`);
    }
  });
  document.addEventListener("dragstart", (event) => {
    dragged = event.target.matches?.(".handle") ? termAt(event) : null;
    if (dragged) event.dataTransfer.setDragImage(dragged, 10, 15);
  });
  document.addEventListener("dragover", (event) => {
    const term = dragged && termAt(event);
    clearMarks();
    if (term) {
      event.preventDefault();
      term.dataset.drop = sideOf(event, term);
    }
  });
  document.addEventListener("drop", (event) => {
    const term = dragged && termAt(event);
    if (term) {
      event.preventDefault();
      move(`${sideOf(event, term)} ${dragged.dataset.term} ${term.dataset.term}`);
    }
  });
  document.addEventListener("dragend", () => {
    dragged = null;
    clearMarks();
  });
}

// Keeping what the reader is in the middle of safe from what the server sends meanwhile.

const TYPING_PAUSE = 1500; // milliseconds
const TEXT_FIELDS = ".recon :is(input:is([type=text], [type=search], [type=email]), textarea)";

let typedIn = null; // the field that took the last key, until Enter, Escape, Tab or a click ends its text
let lastKey = -Infinity;
let dropping = false;
const gestures = new Set(); // a click or a composed character that has begun
let waiting = [];

export const isTextField = (element) => Boolean(element?.matches?.(TEXT_FIELDS));

// The reader has asked for a field that is not there. What follows is no run of shortcuts.
export function dropTypedText() {
  dropping = true;
  lastKey = performance.now();
}

// Text whose field is gone would be taken for shortcuts, ours or Fava's, and those give answers. So keys are
// dropped until Enter, Escape or a pause.
function keydown(event) {
  const inField = isTextField(event.target);
  const goesOn = performance.now() - lastKey < TYPING_PAUSE;
  const ends = ["Enter", "Escape", "Tab"].includes(event.key);
  dropping = !inField && goesOn && (dropping || typedIn?.isConnected === false);
  if (dropping) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (ends) dropping = false;
  typedIn = inField && !ends ? event.target : null;
  lastKey = performance.now();
}

// Resolves once no click or composition is under way. A button that moves or is replaced between its press and its
// release is not clicked, and a field that is replaced loses a half-composed character.
export function betweenGestures() {
  return gestures.size ? new Promise((resolve) => waiting.push(resolve)) : Promise.resolve();
}

function end(gesture) {
  gestures.delete(gesture);
  // The click follows the release, in the same task.
  setTimeout(() => {
    if (gestures.size) return;
    for (const resolve of waiting) resolve();
    waiting = [];
  });
}

export function listenToTyping() {
  const on = (types, listener) => types.forEach((type) => window.addEventListener(type, listener, { capture: true }));
  on(["keydown"], keydown);
  on(["mousedown"], ({ target, button }) => {
    [typedIn, dropping] = [null, false];
    // A select's own list swallows the release.
    if (button === 0 && target.closest?.(".recon") && !target.closest("select")) gestures.add("click");
  });
  on(["mouseup", "dragend", "contextmenu", "keyup"], () => gestures.has("click") && end("click"));
  on(["compositionstart"], () => gestures.add("composition"));
  on(["compositionend", "focusout"], () => gestures.has("composition") && end("composition"));
}

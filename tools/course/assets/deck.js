// A focused slider would take a clicker's keys. So they go to the deck, and + and - move sliders.
const STEPS = { "+": 1, "=": 1, "-": -1 };
const SLIDERS = [...document.querySelectorAll(".lb-slider input")];

function move(slider, value) {
  slider.value = value;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || ["Tab", "Shift"].includes(event.key)) return;
  const focused = SLIDERS.find((slider) => slider === document.activeElement);
  if (event.key in STEPS) {
    const slider = focused ?? Reveal.getCurrentSlide().querySelector(".lb-slider input");
    if (slider) move(slider, slider.valueAsNumber + STEPS[event.key]);
  } else if (focused) {
    focused.blur();
    if (/^(Arrow|Page|Home|End)/.test(event.key)) event.preventDefault();
  }
}, { capture: true });

// The speaker view shows a copy of the deck, whose sliders move those on the projector.
if (location.search.includes("receiver")) {
  addEventListener("input", ({ target }) => {
    parent.opener.postMessage({ slider: SLIDERS.indexOf(target), value: target.value }, "*");
  });
}
addEventListener("message", ({ data }) => SLIDERS[data?.slider] && move(SLIDERS[data.slider], data.value));

Reveal.initialize({
  width: 1280, height: 720, margin: 0, center: false, display: "flex",
  hash: true, slideNumber: "c/t", transition: "none", navigationMode: "linear", plugins: [RevealNotes],
}).then(() => Reveal.registerKeyboardShortcut("+ , -", "Move a slider (Tab chooses which)"));

// Each formula carries its own glyphs, since notes are copied to the speaker's window.
MathJax = { svg: { fontCache: "local" }, options: { enableMenu: false } };

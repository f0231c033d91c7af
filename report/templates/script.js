"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];

function setUpTabs(section) {
  const buttons = all(section, "nav button");
  const tabs = all(section, ".tab");
  for (const chosen of buttons) {
    chosen.onclick = () =>
      buttons.forEach((button, index) => {
        button.setAttribute("aria-pressed", button === chosen);
        tabs[index].hidden = button !== chosen;
      });
  }
}

function setUpKey(key) {
  const lines = all(key.closest("section"), "[data-series]");
  const pickOut = (on) => () =>
    lines.forEach((line) => line.classList.toggle("dimmed", on && line.dataset.series !== key.dataset.key));
  key.onpointerenter = key.onfocus = pickOut(true);
  key.onpointerleave = key.onblur = pickOut(false);
}

function showNearestFrame(run, share) {
  const frames = all(run, "img");
  if (frames.length === 0) return;
  const distance = (frame) => Math.abs(frame.dataset.share - share);
  const nearest = frames.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  frames.forEach((frame) => (frame.hidden = frame !== nearest));
  run.querySelector(".step").textContent = `step ${Number(nearest.dataset.step).toLocaleString("en")}`;
}

function setUpGallery(gallery) {
  const slider = gallery.querySelector("input");
  const show = () => {
    all(gallery, ".seed").forEach((run) => showNearestFrame(run, slider.value / 100));
    gallery.querySelector("output").textContent = `${slider.value}% of training`;
  };
  let timer;
  slider.oninput = () => {
    clearInterval(timer);
    show();
  };
  gallery.querySelector(".play").onclick = () => {
    clearInterval(timer);
    slider.value = 0;
    timer = setInterval(() => {
      slider.stepUp(2);
      show();
      if (slider.value === slider.max) clearInterval(timer);
    }, 80);
  };
  const chips = all(gallery, "button[data-seed]");
  for (const chosen of chips) {
    const differs = (element) => element.dataset.seed !== chosen.dataset.seed;
    chosen.onclick = () => {
      chips.forEach((chip) => chip.setAttribute("aria-pressed", !differs(chip)));
      all(gallery, "div[data-seed]").forEach((run) => (run.hidden = differs(run)));
    };
  }
  show();
}

// Intervals go under their means where they do not fit beside them.
all(document, ".ranking").forEach((table) =>
  table.classList.toggle("stacked", table.offsetWidth > table.parentElement.clientWidth),
);
all(document, ".tabs").forEach(setUpTabs);
all(document, "[data-key]").forEach(setUpKey);
all(document, ".gallery").forEach(setUpGallery);

// The controls of a page, but for its charts.

const all = (root, selector) => [...root.querySelectorAll(selector)];
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button, on) => button.setAttribute("aria-pressed", on);

function setUpTabs(section) {
  const buttons = all(section, "nav button");
  const tabs = all(section, ".tab");
  for (const chosen of buttons) {
    chosen.onclick = () =>
      buttons.forEach((button, index) => {
        press(button, button === chosen);
        tabs[index].hidden = button !== chosen;
      });
  }
}

function showNearestFrame(run, share) {
  const frames = all(run, "img");
  const distance = (frame) => Math.abs(frame.dataset.share - share);
  const nearest = frames.toSorted((a, b) => distance(a) - distance(b))[0];
  frames.forEach((frame) => (frame.hidden = frame !== nearest));
  // Frames that are files are read once their seed is chosen, so that the slider does not flicker.
  if (!run.hidden) frames.forEach((frame) => (frame.loading = "eager"));
  const step = nearest && `step ${Number(nearest.dataset.step).toLocaleString("en")}`;
  run.querySelector(".step").textContent = step ?? "";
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
      chips.forEach((chip) => press(chip, !differs(chip)));
      all(gallery, "div[data-seed]").forEach((run) => (run.hidden = differs(run)));
      show();
    };
  }
  // A page that was sent without its folder makes do with the frames inside it.
  for (const frame of all(gallery, ".seed img")) {
    frame.onerror = () => {
      frame.remove();
      show();
    };
  }
  whenShown(show);
}

// Keeps the columns of the two chosen variants, and the rows in which they differ.
function setUpPair(section) {
  const menus = all(section, "select");
  const filter = () => {
    const chosen = menus.map((menu) => Number(menu.value));
    const isPair = chosen.every((column) => column > 0);
    for (const row of section.querySelector("table").rows) {
      [...row.cells].forEach((cell, column) => (cell.hidden = isPair && column > 0 && !chosen.includes(column)));
      const [first, second] = chosen.map((column) => row.cells[column].textContent);
      row.parentElement.hidden = isPair && row.rowIndex > 0 && first === second;
    }
  };
  menus.forEach((menu) => (menu.onchange = filter));
  whenShown(filter);
}

// On Back, a browser restores the controls' values after the page has loaded, and sends no event for them.
function whenShown(update) {
  update();
  addEventListener("pageshow", () => setTimeout(update));
}

// Intervals go under their means where they do not fit beside them.
for (const table of all(document, ".ranking")) {
  table.classList.toggle("stacked", table.offsetWidth > table.parentElement.clientWidth);
}
all(document, ".tabs").forEach(setUpTabs);
all(document, ".gallery").forEach(setUpGallery);
all(document, ".differing").forEach(setUpPair);

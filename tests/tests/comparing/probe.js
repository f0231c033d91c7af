// Works every control of a report, and then logs what it found.
addEventListener("load", () => {
  const shown = () => [...document.images].filter((image) => image.checkVisibility()).map((image) => image.src).join();
  const slider = document.querySelector("input[type=range]");
  const atEnd = shown();
  slider.value = 0;
  slider.dispatchEvent(new Event("input"));
  const slides = shown() !== atEnd;
  document.querySelectorAll("button:not(.play)").forEach((button) => button.click());
  document.querySelectorAll("[data-key]").forEach((key) => key.focus());
  const decoded = [...document.images].every((image) => image.naturalWidth > 0);
  const fits = document.documentElement.scrollWidth <= innerWidth;
  const requests = performance.getEntriesByType("resource").length;
  const injected = document.querySelectorAll("b").length;
  console.log(`slides ${slides}, decoded ${decoded}, fits ${fits}, requests ${requests}, injected ${injected}`);
});

// Moves the figures made by lossbook/widgets. Every frame was drawn in Python beforehand.
for (const figure of document.querySelectorAll(".lb-figure:has(input)")) {
  const sliders = [...figure.querySelectorAll("input")];
  const { texts, shapes, frames } = JSON.parse(figure.querySelector("script").textContent);

  const show = () => {
    const index = sliders.reduce((sum, s, i) => sum * texts[i].length + s.valueAsNumber, 0);
    const [readout, panels] = frames[index];
    figure.querySelectorAll(".lb-shapes").forEach((group, i) => {
      group.innerHTML = panels[i].map((shape) => shapes[shape]).join("");
    });
    figure.querySelector(".lb-readout").textContent = readout;
    sliders.forEach((slider, i) => {
      slider.nextElementSibling.textContent = texts[i][slider.value];
      slider.setAttribute("aria-valuetext", texts[i][slider.value]);
    });
  };
  figure.addEventListener("input", show);
}

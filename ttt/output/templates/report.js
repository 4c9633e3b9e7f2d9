// A report's page: a chart enlarges when it is clicked, and the choice to hide the code is kept.
for (const chart of document.querySelectorAll(".output_png")) {
  chart.tabIndex = 0;
  chart.onclick = () => chart.classList.toggle("enlarged");
  chart.onkeydown = ({ key }) => key === "Enter" && chart.click();
}
const box = document.getElementById("hide-code");
box.onchange = () => localStorage.setItem("ttt-hide-code", box.checked);
box.checked = JSON.parse(localStorage.getItem("ttt-hide-code")) ?? box.checked;

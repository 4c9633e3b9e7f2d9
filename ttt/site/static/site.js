// The choice to hide the code holds from page to page. This runs before the page is drawn.
{
  const key = `ttt hide code ${new URL("..", document.currentScript.src)}`;
  const hide = (isHidden) => document.documentElement.classList.toggle("hide-code", isHidden);
  const isHidden = (localStorage.getItem(key) ?? document.currentScript.dataset.hideCode) === "true";
  hide(isHidden);
  addEventListener("DOMContentLoaded", () => {
    const box = document.getElementById("hide-code");
    if (!box) return;
    box.checked = isHidden;
    box.onchange = () => {
      hide(box.checked);
      localStorage.setItem(key, box.checked);
    };
  });
}

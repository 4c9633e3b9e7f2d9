// This runs in browsers that cannot run the widgets, so it keeps to the oldest JavaScript.
// biome-ignore-all lint/complexity/useArrowFunction: arrows are newer than some of those browsers
(function () {
  // Of all that the widgets use, these two came last.
  var canRound = window.Intl && new Intl.NumberFormat("en").resolvedOptions().roundingMode;
  if (window.DecompressionStream && canRound) return;
  Array.prototype.forEach.call(document.querySelectorAll("[data-ttt]"), function (place) {
    place.removeAttribute("data-ttt");
    place.querySelector("em").textContent =
      "This is only a picture, because this browser is too old. " +
      "The page needs Chrome or Edge 106, Firefox 116, Safari 16.4, or a later one.";
  });
})();

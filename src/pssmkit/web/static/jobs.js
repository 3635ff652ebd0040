"use strict";
async function follow(panel, wait) {
  try {
    const response = await fetch(panel.dataset.status);
    if (response.status >= 500) throw new Error("a proxy answers in the server's place");
    const status = response.ok ? await response.json() : { over: true };
    if (status.over) return location.reload();
    Object.assign($("#state"), { textContent: status.state, className: `badge ${status.state}` });
    $("#stage").textContent = status.text;
    if (status.total) $("progress").value = status.done / status.total;
    else $("progress").removeAttribute("value");
  } catch {
    $("#stage").textContent = "The server does not answer. The job goes on when it is back.";
  }
  setTimeout(follow, wait, panel, Math.min(wait * 1.05, 1000));
}
if ($("#progress")) follow($("#progress"), 50);

on("change", "#review", () => ($("#start").textContent = "Read it again with these columns"));

// The middle of the view stays where it is.
on("click", "[data-zoom]", (button) => {
  const picture = $(".picture");
  const view = picture.parentElement;
  const before = picture.clientWidth;
  picture.style.width = `${Math.min(Math.max((before / view.clientWidth) * button.dataset.zoom, 1), 20) * 100}%`;
  const growth = picture.clientWidth / before;
  view.scrollLeft = (view.scrollLeft + view.clientWidth / 2) * growth - view.clientWidth / 2;
  view.scrollTop *= growth;
});

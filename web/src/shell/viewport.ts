/** iOS lays its keyboard over the page instead of shrinking it, so the styles are told what is left. */
export function followViewport(): () => void {
  const viewport = window.visualViewport;
  const listening = new AbortController();

  function measure() {
    if (!viewport || viewport.scale > 1.01) return;
    const { style, clientHeight } = document.documentElement;
    style.setProperty("--visible-top", `${viewport.offsetTop}px`);
    style.setProperty("--visible-height", `${viewport.height}px`);
    style.setProperty("--keyboard-height", `${Math.max(0, clientHeight - viewport.height - viewport.offsetTop)}px`);
  }

  for (const event of ["resize", "scroll"]) viewport?.addEventListener(event, measure, listening);
  measure();
  return () => listening.abort();
}

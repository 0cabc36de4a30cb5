import { notifications } from "@mantine/notifications";
import { login } from "../../api/client";
import { watchActivity } from "../../domain/activity";
import { listenForKeys } from "../../keymap/useKeys";
import { styleNonce } from "../../ui/nonce";
import type { ViewerStore } from "../ViewerStore";
import type { Tool } from "./tool";

export const secondWindow: Tool = {
  section: "end",
  worksOnImageSets: true,
  actions: [
    {
      label: "Move the viewer to a second window",
      keys: ["W"],
      icon: (
        <svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke="currentColor" role="img">
          <title>Second window</title>
          <path d="M5.500 5.500v-3h9v7h-4M1.500 5.500h9v8h-9z" strokeLinejoin="round" />
        </svg>
      ),
      run: toggleSecondWindow,
      pressed: (view) => !!view.state.secondWindow,
    },
  ],
};

/**
 * The second window is an empty page that this one draws into. With no state of its own, it cannot
 * fall behind and show the last trace's scan, and it closes when this page goes.
 */
function toggleSecondWindow(view: ViewerStore): void {
  if (view.state.secondWindow) {
    view.state.secondWindow.close();
    view.set({ secondWindow: null, hovered: null });
    return;
  }
  const opened = window.open(
    "",
    "",
    `popup,width=${screen.availWidth * 0.7},height=${screen.availHeight * 0.9}`,
  );
  if (!opened) {
    notifications.show({ color: "yellow", message: "Allow pop-ups for this site to use a second window." });
    return;
  }
  opened.document.title = "Scan · CORTEX Review";
  opened.document.documentElement.dataset.mantineColorScheme = "dark";
  for (const sheet of document.styleSheets) {
    const style = opened.document.createElement("style");
    style.nonce = styleNonce();
    style.textContent = Array.from(sheet.cssRules, (rule) => rule.cssText).join("\n");
    opened.document.head.append(style);
  }
  listenForKeys(opened);
  watchActivity(opened);
  // The dialog that hides the first window once the login has expired cannot cover this one.
  const stopWatching = login.subscribe(() => {
    opened.document.body.classList.toggle("signed-out", login.state.expired);
  });
  const close = (): void => opened.close();
  window.addEventListener("pagehide", close);
  opened.addEventListener("pagehide", () => {
    stopWatching();
    window.removeEventListener("pagehide", close);
    opened.close();
    if (view.state.secondWindow === opened) view.set({ secondWindow: null, hovered: null });
  });
  view.set({ secondWindow: opened, hovered: null });
}

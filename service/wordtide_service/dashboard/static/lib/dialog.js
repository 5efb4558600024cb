// A form in a modal dialog.

import { button, form, h } from "./dom.js";
import { t } from "./i18n.js";

addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
});

/**
 * `submit` takes the form's values. If its request fails, the dialog stays open and says why.
 * The promise tells whether it went through before the dialog closed.
 */
export function ask({ title, fields, action, submit }) {
  const problem = h("p.problem", { role: "alert" });
  async function send(values) {
    try {
      await submit(values);
      dialog.close("done");
    } catch (error) {
      problem.textContent = error.message;
    }
  }
  const cancel = button(t("Cancel"), () => dialog.close());
  const buttons = h("div.row", h("button.primary", action), cancel);
  const dialog = h(
    "dialog",
    { "aria-label": title },
    form("form.stack", send, h("h2", title), fields, problem, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

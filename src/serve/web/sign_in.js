// Signing in, by the link that the server printed or by a token.

import { card, h, notice } from "../../report/web/dom.js";
import { hasToken, keepToken } from "./api.js";

export const tokenMark = "#token=";

/** @param {() => void} onSignIn */
export function signInForm(onSignIn) {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    keepToken(input.value.trim().split(tokenMark).at(-1) ?? "");
    onSignIn();
  };
  return h(
    "form",
    { class: "sign-in", onsubmit },
    card(
      "Sign in",
      null,
      h("p", "muted", "Paste the link that ", h("code", "", "datacharter serve"), " printed, or a token."),
      hasToken() && notice("warn", "The server does not know this browser's token. It may have been restarted."),
      h("label", "field", h("span", "label", "Link or token"), input),
      h("button", "primary", "Sign in"),
    ),
  );
}

/** @import { Credentials } from "../api/credentials.js" */
import { saveCredentials } from "../api/credentials.js";
import { ApiError } from "../api/http.js";
import { signIn } from "../api/session.js";
import { Task } from "../core/task.js";
import { h } from "../core/view.js";
import { button } from "../ui/buttons.js";
import { checkbox, choice, field, input } from "../ui/fields.js";
import { brand } from "../ui/icons.js";

const BLANK = { token: "", user: "", lasting: false };

/** @param {() => void} onSignedIn */
export function signInPage(onSignedIn) {
  const task = new Task();
  let form = { ...BLANK };
  let unasked = false;

  /** @param {Credentials} credentials */
  async function attempt(credentials) {
    if (credentials.token === "") {
      throw new Error("Enter the admin token or the read token.");
    }
    await signIn(credentials);
    saveCredentials(credentials, form.lasting);
    form = { ...BLANK };
    onSignedIn();
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    unasked = false;
    task.run(() => attempt({ token: form.token.trim(), user: form.user.trim() }));
  }

  function tokenField() {
    const refused = task.error instanceof ApiError && task.error.status === 401;
    const error = refused ? "The server does not know this token." : task.error?.message;
    const hint = [
      "Unless you set one, it is in the file ",
      h("code", null, "admin-token"),
      " in the server's data directory.",
    ];
    return field({ id: "token", label: "Token", hint, error }, (props) =>
      input(form.token, (token) => (form.token = token), {
        ...props,
        type: "password",
        autocomplete: "current-password",
        created: (/** @type {HTMLElement} */ element) => element.focus(),
      }),
    );
  }

  function fields() {
    const hint = "The audit log records this name with each change that you make.";
    return [
      h("h1", null, "Sign in"),
      tokenField(),
      field({ id: "user", label: "Your name (optional)", hint }, (props) =>
        input(form.user, (user) => (form.user = user), { ...props, maxlength: 100 }),
      ),
      choice(
        checkbox(form.lasting, (lasting) => (form.lasting = lasting)),
        "Stay signed in on this device",
      ),
      button("Sign in", "submit", { kind: "primary", busy: task.busy }),
    ];
  }

  return {
    /**
     * Tries credentials that nobody has typed: saved ones, or a link's.
     *
     * @param {Credentials | null} credentials
     */
    enter(credentials) {
      if (credentials) {
        unasked = true;
        task.run(() => attempt(credentials));
      }
    },

    /** @param {string} message */
    tell(message) {
      task.error = new Error(message);
    },

    view: () =>
      h(
        "main.sign-in",
        null,
        brand(),
        !(unasked && task.busy) && h("form.card.stack", { onsubmit }, fields()),
      ),
  };
}

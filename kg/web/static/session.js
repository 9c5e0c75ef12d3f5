// The token for writes, the name that signs answers, and messages to the reader.

const TOKEN = "ontoloom-token";
const CURATOR = "ontoloom-curator";
let fading;

const address = new URL(location);
if (address.searchParams.has("token")) {
  localStorage.setItem(TOKEN, address.searchParams.get("token"));
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

export const token = () => localStorage.getItem(TOKEN);
export const forgetToken = () => localStorage.removeItem(TOKEN);

export function signAs(name) {
  document.cookie = `${CURATOR}=${encodeURIComponent(name)}; path=/; max-age=31536000; samesite=lax`;
}

export function say(message, { error = false, stay = error } = {}) {
  const toast = document.querySelector("#toast");
  toast.textContent = message.trim();
  toast.classList.toggle("error", error);
  toast.classList.remove("faded");
  clearTimeout(fading);
  if (!stay) fading = setTimeout(() => toast.classList.add("faded"), 3000);
}

export function post(url, form, { headers, signal } = {}) {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(form),
    signal,
  });
}

export function line(className, text, tag = "p") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

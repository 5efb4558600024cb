// A view's address is #/path?filters. It needs nothing of the server, under any proxy's prefix.

/** A query string without the empty values. An array repeats its name. */
export function query(parameters = {}) {
  const pairs = Object.entries(parameters)
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => value != null && value !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export const address = (path, parameters) => `#/${path}${query(parameters)}`;

export function currentRoute() {
  const [, path, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const [view, ...rest] = path.split("/");
  const parameters = Object.fromEntries(new URLSearchParams(search));
  return { path, view: view || "emerging", argument: rest.join("/"), parameters };
}

/** Record filters in the address without drawing the view again. */
export const remember = (parameters) =>
  history.replaceState(null, "", address(currentRoute().path, parameters));

/** Draw the current view again. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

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
  const [, given, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const parameters = Object.fromEntries(new URLSearchParams(search));
  // Emerging was once the home page, so filters with no path are a bookmark of it.
  let path = given || (search ? "emerging" : "coinages");
  if (path === "emerging" && parameters.lane === "coinages") path = "coinages";
  const [view, ...rest] = path.split("/");
  return { path, view, argument: rest.join("/"), parameters };
}

/** Record filters in the address without drawing the view again. */
export const remember = (parameters) =>
  history.replaceState(null, "", address(currentRoute().path, parameters));

/** Draw the current view again. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

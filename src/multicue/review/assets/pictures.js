// Loading images. A browser opens six connections to a server, and a decision must never wait for one of them
// behind thumbnails that are slow to decode.

import { byId, element } from "./dom.js";

const AT_ONCE = 4;
/** Thumbnails that are on or near the screen, and not yet asked for. */
const waiting = new Set();
let loading = 0;

export function largePicture(number) {
  return Object.assign(picture(), { src: `images/${number}/large` });
}

export function thumbnail(number) {
  const image = picture();
  image.dataset.address = `images/${number}/small`;
  nearScreen.observe(image);
  return image;
}

export function forgetThumbnails() {
  nearScreen.disconnect();
  waiting.clear();
}

function picture() {
  const image = Object.assign(element("img"), { alt: "", draggable: false });
  image.onerror = () => image.replaceWith("No image");
  return image;
}

function loadMore() {
  for (const image of [...waiting].slice(0, AT_ONCE - loading)) {
    waiting.delete(image);
    nearScreen.unobserve(image);
    loading++;
    for (const outcome of ["load", "error"]) image.addEventListener(outcome, loaded);
    image.src = image.dataset.address;
  }
}

function loaded() {
  loading--;
  loadMore();
}

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) waiting[isIntersecting ? "add" : "delete"](target);
    loadMore();
  },
  { root: byId("scroller"), rootMargin: "0px 0px 800px" },
);

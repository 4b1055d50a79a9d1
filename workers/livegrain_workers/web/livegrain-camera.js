// Served at the root, beside /static/. Importing it defines <livegrain-camera>.
export { LivegrainCamera } from "./static/camera/element.js";
export { ENGLISH } from "./static/camera/text.js";

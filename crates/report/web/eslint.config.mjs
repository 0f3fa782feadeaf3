import js from "@eslint/js";

const used = ["document", "window", "Blob", "URL", "URLSearchParams", "TextEncoder", "TextDecoder", "ResizeObserver"];
const elements = ["HTMLDetailsElement", "HTMLInputElement", "HTMLSelectElement"];
const globals = Object.fromEntries([...used, ...elements].map((name) => [name, "readonly"]));

export default [js.configs.recommended, { files: ["*.js"], languageOptions: { sourceType: "script", globals } }];

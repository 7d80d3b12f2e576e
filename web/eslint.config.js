import js from "@eslint/js";

// TypeScript already reports undefined names, and it knows the globals of the browser and of Node.js.
export default [{ ignores: ["console/vendor"] }, js.configs.recommended, { rules: { "no-undef": "off" } }];

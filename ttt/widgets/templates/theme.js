// The widgets take their colours from JupyterLab's attribute, so a plain page sets that.
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.body.setAttribute("data-jp-theme-light", !dark.matches);
dark.onchange();

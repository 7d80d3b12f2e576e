// Runs the committed AsyncAPI document through the AsyncAPI project's own parser.
import { readFileSync } from "node:fs";
import { DiagnosticSeverity, Parser } from "@asyncapi/parser";

const text = readFileSync(new URL("../openapi/asyncapi.json", import.meta.url), "utf8");
const faults = (await new Parser().validate(text)).filter((it) => it.severity <= DiagnosticSeverity.Warning);
for (const fault of faults) console.error(`${fault.path.join(".")}: ${fault.message}`);
process.exitCode = faults.length ? 1 : 0;

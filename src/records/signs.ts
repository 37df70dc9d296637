import { stripVTControlCharacters } from 'node:util';

/** Keys that nothing but an audit record, or a piece of one, has. */
const RECORD_KEY =
  /(auditID|AuditId|stageTimestamp|requestReceivedTimestamp|objectRef|protoPayload|resourceName|class_uid|authorization_info|authorization\.k8s\.io\\*\/(decision|reason))[\\"]*:|audit\.k8s\.io\\*\/v1|\bResponseComplete"*[,;\t]|\bio\.k8s\.\w+\.v1\.[a-z]+\.(create|update|patch|delete|get)\b/;

const KLOG_LINE = /(^|\s)[IWEF]\d{4} \d\d:\d\d:\d\d/;
/** The further lines of a value or a trace. */
const KLOG_GOES_ON = /^(\t|Trace\[\d+\])/;
const LOG_LINE = /^\W{0,3}(\S+ )?(time="?)?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|^Trace\[\d+\]/;
/** Comments, prompts, `tail` headers, and what is left of a wrapper around a list. */
const HARMLESS = /^(#|\/\/|```|==> .* <==|PS .*>|\S{0,80}( \S{0,80})?[$%#](\s|$)|[\s\]},]*("[\w@]+"\s*:|$))/;
/** What kubectl and ssh print around a command's output. */
const SESSION_LINE =
  /^([\w.]+ "[^"]+" (force )?deleted|If you don't see a command prompt|Defaulted container|(Shared c|C)onnection to \S+ closed)/;

export function mentionsRecord(text: string): boolean {
  return RECORD_KEY.test(text.includes('\x1b') ? stripVTControlCharacters(text) : text);
}

/** Whether the text opens with JSON that mentions a record, after no more than a prefix on the same line. */
export function startsWithRecord(text: string): boolean {
  const [firstLine = ''] = text.trimStart().split('\n', 1);
  const opensJson = /^\s*[{[]\s*["{[]/.test(text);
  return mentionsRecord(opensJson ? text : firstLine) && !/^\s*(<|#|apiVersion:)/.test(firstLine);
}

export function isKlogLine(text: string): boolean {
  return KLOG_LINE.test(text.slice(0, 200));
}

/** Text that ordinarily shares a file with audit records, such as the API server's own output. */
export function isOrdinaryText(text: string): boolean {
  const start = text.slice(0, 200).trim();
  return KLOG_LINE.test(start) || LOG_LINE.test(start) || HARMLESS.test(start) || SESSION_LINE.test(start);
}

/** Whether the text leaves a brace open, as a record does that is cut at its very start. */
export function opensRecord(text: string): boolean {
  return text.lastIndexOf('{') > text.lastIndexOf('}') && !isKlogLine(text) && !KLOG_GOES_ON.test(text);
}

/** Whether the text ends by closing a brace that it did not open, as the end of a record does, however short. */
export function closesRecord(text: string): boolean {
  if (!/\}[\s,\]]*$/.test(text.slice(-16)) || isKlogLine(text) || KLOG_GOES_ON.test(text)) return false;
  return text.split('}').length > text.split('{').length;
}

/** A sentence, as opposed to what may be left of a record. */
export function isProse(text: string): boolean {
  return text.length < 300 && !/[{}]|"[:,]\S/.test(text);
}

export function isBinary(text: string, fewestBytes = 1): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells binary from text
  return (text.match(/[\x00-\x08\x0e-\x1a]/g)?.length ?? 0) >= fewestBytes;
}

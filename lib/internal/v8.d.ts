// What V8 adds to the language.

interface CallSite {
  getThis(): unknown;
  getTypeName(): string | null;
  getFunction(): (() => unknown) | undefined;
  getPosition(): number;
  getFunctionName(): string | null;
  getMethodName(): string | null;
  getFileName(): string | null | undefined;
  getScriptNameOrSourceURL(): string | null | undefined;
  getScriptHash(): string;
  getLineNumber(): number | null;
  getColumnNumber(): number | null;
  getEnclosingLineNumber(): number | null;
  getEnclosingColumnNumber(): number | null;
  getEvalOrigin(): string | undefined;
  getPromiseIndex(): number | null;
  isToplevel(): boolean;
  isEval(): boolean;
  isNative(): boolean;
  isConstructor(): boolean;
  isAsync(): boolean;
  isPromiseAll(): boolean;
}

interface ErrorConstructor {
  stackTraceLimit: number;
  captureStackTrace(target: object, above?: unknown): void;
  prepareStackTrace?: (error: Error, frames: CallSite[]) => unknown;
}

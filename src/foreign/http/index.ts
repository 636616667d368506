export { type HttpClient, http } from "./client.ts";
export type { DeviceFlow } from "./device-flow.ts";
export { HTTP_ERRORS, type HttpErrorCode } from "./errors.ts";
export type { PagingOptions } from "./pages.ts";
export { type Service, service } from "./service.ts";
export type { ServiceDeclaration } from "./service-options.ts";
export type { Answer, Credential, HttpContext, RequestOptions, Server, Upload } from "./types.ts";

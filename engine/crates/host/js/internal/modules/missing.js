// The modules of Node that this host lacks, wholly or in part. They load, since packages import
// much that they never use, and throw at the first use of an export.
'use strict';

const { missingFunction, unsupported } = require('internal/errors');

/** The missing exports of each. A final dot marks an object; the rest are functions. */
const EXPORTS = {
  __proto__: null,
  async_hooks: `createHook executionAsyncId triggerAsyncId executionAsyncResource asyncWrapProviders.`,
  child_process: `ChildProcess exec execFile execFileSync execSync fork spawn spawnSync`,
  cluster: `Worker workers. settings. setupPrimary setupMaster fork disconnect`,
  crypto: `checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman
    createDiffieHellmanGroup createECDH createPrivateKey createPublicKey createSecretKey createSign
    createVerify diffieHellman generatePrime generatePrimeSync getCiphers getCipherInfo getCurves
    getDiffieHellman hkdf hkdfSync generateKeyPair generateKeyPairSync
    generateKey generateKeySync privateDecrypt privateEncrypt publicDecrypt publicEncrypt scrypt
    scryptSync sign setEngine setFips verify Certificate Cipher Cipheriv Decipher Decipheriv
    DiffieHellman DiffieHellmanGroup KeyObject Sign Verify X509Certificate secureHeapUsed
    constants. subtle.`,
  dgram: `createSocket Socket`,
  dns: `lookup lookupService Resolver getDefaultResultOrder setDefaultResultOrder setServers
    getServers resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx
    resolveNaptr resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse promises.`,
  'dns/promises': `lookup lookupService Resolver getDefaultResultOrder setDefaultResultOrder setServers
    getServers resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx
    resolveNaptr resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse`,
  domain: `Domain createDomain create`,
  http: `METHODS. STATUS_CODES. Agent ClientRequest IncomingMessage OutgoingMessage Server
    ServerResponse createServer validateHeaderName validateHeaderValue get request
    setMaxIdleHTTPParsers globalAgent.`,
  http2: `connect createServer createSecureServer getDefaultSettings getPackedSettings
    getUnpackedSettings performServerHandshake Http2ServerRequest Http2ServerResponse`,
  https: `Agent globalAgent. Server createServer get request`,
  inspector: `open close url waitForDebugger console. Session Network.`,
  'inspector/promises': `open close url waitForDebugger console. Session Network.`,
  net: `BlockList SocketAddress connect createConnection createServer isIP isIPv4 isIPv6 Server
    Socket Stream getDefaultAutoSelectFamily setDefaultAutoSelectFamily
    getDefaultAutoSelectFamilyAttemptTimeout setDefaultAutoSelectFamilyAttemptTimeout`,
  punycode: `ucs2. decode encode toASCII toUnicode`,
  repl: `start writer REPLServer Recoverable isValidSyntax builtinModules.`,
  'stream/web': `ReadableStreamBYOBReader ReadableStreamBYOBRequest
    ReadableByteStreamController
    TransformStreamDefaultController
    WritableStreamDefaultController ByteLengthQueuingStrategy CountQueuingStrategy
    TextEncoderStream TextDecoderStream CompressionStream DecompressionStream`,
  test: `skip todo only after afterEach before beforeEach describe it run suite test mock.`,
  tls: `getCiphers rootCertificates. convertALPNProtocols checkServerIdentity createSecureContext
    SecureContext TLSSocket Server createServer connect createSecurePair`,
  trace_events: `createTracing getEnabledCategories`,
  vm: `measureMemory`,
  wasi: `WASI`,
  worker_threads: `markAsUntransferable moveMessagePortToContext receiveMessageOnPort
    resourceLimits. postMessageToThread Worker BroadcastChannel setEnvironmentData
    getEnvironmentData`,
  zlib: `BrotliCompress BrotliDecompress brotliCompress brotliCompressSync brotliDecompress
    brotliDecompressSync createBrotliCompress createBrotliDecompress ZstdCompress ZstdDecompress
    zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync createZstdCompress
    createZstdDecompress`,
};

/** @type {Record<string, () => object>} The parts that a program with one thread can have. */
const PRESENT = {
  __proto__: null,
  cluster: () => ({ isPrimary: true, isMaster: true, isWorker: false }),
  http2: () => ({ constants: missingObject('http2.constants', http2Constant) }),
  'stream/web': () => require('internal/web_streams/index'),
  worker_threads: () => ({
    isMainThread: true,
    threadId: 0,
    parentPort: null,
    workerData: null,
    MessageChannel: require('internal/messages').MessageChannel,
    MessagePort: require('internal/messages').MessagePort,
    markAsUncloneable: require('internal/clone').markAsUncloneable,
  }),
};

/** RFC 9113's, by number. */
const HTTP2_ERRORS = `NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT
  STREAM_CLOSED FRAME_SIZE_ERROR REFUSED_STREAM CANCEL COMPRESSION_ERROR CONNECT_ERROR
  ENHANCE_YOUR_CALM INADEQUATE_SECURITY HTTP_1_1_REQUIRED`.split(/\s+/);

/** @type {(key: string) => string | number | undefined} HTTP clients read these as they load. */
function http2Constant(key) {
  const header = /^HTTP2_HEADER_(.+)/.exec(key)?.[1].toLowerCase().replaceAll('_', '-');
  if (header)
    return /^(authority|method|path|protocol|scheme|status)$/.test(header) ? `:${header}` : header;
  const error = HTTP2_ERRORS.findIndex((name) => key === `NGHTTP2_${name}`);
  return error < 0 ? undefined : error;
}

/**
 * Its functions can be read but not called, and only the constants that `constant` knows are there.
 * @type {(api: string, constant?: (key: string) => unknown) => object}
 */
function missingObject(api, constant) {
  const get = (target, key) => {
    if (typeof key === 'symbol' || key === 'then' || key in target) return target[key];
    const known = constant?.(key);
    if (known !== undefined) return known;
    if (/^[A-Z\d_]+$/.test(key)) throw unsupported(`${api}.${key}`);
    return missingFunction(`${api}.${key}`);
  };
  return new Proxy({}, { get });
}

/** @type {<T extends object>(exports: T, name: string) => T} */
function addMissing(exports, name) {
  for (const entry of EXPORTS[name].split(/\s+/)) {
    const key = entry.replace('.', '');
    exports[key] = (key === entry ? missingFunction : missingObject)(`${name}.${key}`);
  }
  return Object.assign(exports, PRESENT[name]?.());
}

/** @type {(name: string) => object} */
const missingModule = (name) => addMissing(name === 'test' ? missingFunction(name) : {}, name);

module.exports = { addMissing, missingModule };

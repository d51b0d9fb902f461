// The modules of Node that this host lacks. They load, since packages import much that they never
// use, and throw at the first use of an export.
'use strict';

const { missingFunction, unsupported } = require('internal/errors');

/** The exports of each. A final dot marks an object; the rest are functions. */
const EXPORTS = {
  __proto__: null,
  async_hooks: `AsyncLocalStorage createHook executionAsyncId triggerAsyncId executionAsyncResource
    asyncWrapProviders. AsyncResource`,
  child_process: `ChildProcess exec execFile execFileSync execSync fork spawn spawnSync`,
  cluster: `Worker workers. settings. setupPrimary setupMaster fork disconnect`,
  crypto: `checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman
    createDiffieHellmanGroup createECDH createHash createHmac createPrivateKey createPublicKey
    createSecretKey createSign createVerify diffieHellman generatePrime generatePrimeSync
    getCiphers getCipherInfo getCurves getDiffieHellman getHashes hkdf hkdfSync pbkdf2 pbkdf2Sync
    generateKeyPair generateKeyPairSync generateKey generateKeySync privateDecrypt privateEncrypt
    publicDecrypt publicEncrypt randomBytes randomFill randomFillSync randomInt randomUUID scrypt
    scryptSync sign setEngine timingSafeEqual getFips setFips verify hash Certificate Cipher
    Cipheriv Decipher Decipheriv DiffieHellman DiffieHellmanGroup Hash Hmac KeyObject Sign Verify
    X509Certificate secureHeapUsed constants. webcrypto. subtle. getRandomValues`,
  dgram: `createSocket Socket`,
  diagnostics_channel: `channel hasSubscribers subscribe tracingChannel unsubscribe Channel`,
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
  http2: `connect constants. createServer createSecureServer getDefaultSettings getPackedSettings
    getUnpackedSettings performServerHandshake Http2ServerRequest Http2ServerResponse`,
  https: `Agent globalAgent. Server createServer get request`,
  inspector: `open close url waitForDebugger console. Session Network.`,
  'inspector/promises': `open close url waitForDebugger console. Session Network.`,
  net: `BlockList SocketAddress connect createConnection createServer isIP isIPv4 isIPv6 Server
    Socket Stream getDefaultAutoSelectFamily setDefaultAutoSelectFamily
    getDefaultAutoSelectFamilyAttemptTimeout setDefaultAutoSelectFamilyAttemptTimeout`,
  punycode: `ucs2. decode encode toASCII toUnicode`,
  readline: `Interface clearLine clearScreenDown createInterface cursorTo emitKeypressEvents moveCursor
    promises.`,
  'readline/promises': `Interface Readline createInterface`,
  repl: `start writer REPLServer Recoverable isValidSyntax builtinModules.`,
  stream: `isDestroyed isDisturbed isErrored isReadable isWritable Readable Writable Duplex Transform
    PassThrough duplexPair pipeline addAbortSignal finished destroy compose
    setDefaultHighWaterMark getDefaultHighWaterMark promises. Stream`,
  'stream/consumers': `arrayBuffer blob buffer text json`,
  'stream/promises': `finished pipeline`,
  'stream/web': `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader ReadableStreamBYOBRequest
    ReadableByteStreamController ReadableStreamDefaultController TransformStream
    TransformStreamDefaultController WritableStream WritableStreamDefaultWriter
    WritableStreamDefaultController ByteLengthQueuingStrategy CountQueuingStrategy
    TextEncoderStream TextDecoderStream CompressionStream DecompressionStream`,
  test: `skip todo only after afterEach before beforeEach describe it run suite test mock.`,
  tls: `getCiphers rootCertificates. convertALPNProtocols checkServerIdentity createSecureContext
    SecureContext TLSSocket Server createServer connect createSecurePair`,
  trace_events: `createTracing getEnabledCategories`,
  vm: `Script createContext createScript runInContext runInNewContext runInThisContext isContext
    compileFunction measureMemory constants.`,
  wasi: `WASI`,
  worker_threads: `MessagePort MessageChannel markAsUntransferable moveMessagePortToContext receiveMessageOnPort
    resourceLimits. postMessageToThread Worker BroadcastChannel setEnvironmentData
    getEnvironmentData`,
  zlib: `crc32 Deflate Inflate Gzip Gunzip DeflateRaw InflateRaw Unzip BrotliCompress BrotliDecompress
    deflate deflateSync gzip gzipSync deflateRaw deflateRawSync unzip unzipSync inflate
    inflateSync gunzip gunzipSync inflateRaw inflateRawSync brotliCompress brotliCompressSync
    brotliDecompress brotliDecompressSync createDeflate createInflate createDeflateRaw
    createInflateRaw createGzip createGunzip createUnzip createBrotliCompress
    createBrotliDecompress constants. codes.`,
};

/** @type {Record<string, object>} What holds of a program with one thread. */
const FACTS = {
  worker_threads: { isMainThread: true, threadId: 0, parentPort: null, workerData: null },
  cluster: { isPrimary: true, isMaster: true, isWorker: false },
};

/** @type {(api: string) => object} Any of its members can be read, and none called. */
function missingObject(api) {
  const get = (target, key) => {
    if (typeof key === 'symbol' || key === 'then' || key in target) return target[key];
    if (/^[A-Z\d_]+$/.test(key)) throw unsupported(`${api}.${key}`);
    return missingFunction(`${api}.${key}`);
  };
  return new Proxy({}, { get });
}

/** @type {(name: string) => object} */
function missingModule(name) {
  const exports = name === 'stream' || name === 'test' ? missingFunction(name) : {};
  for (const entry of EXPORTS[name].split(/\s+/)) {
    const key = entry.replace('.', '');
    exports[key] = (key === entry ? missingFunction : missingObject)(`${name}.${key}`);
  }
  return Object.assign(exports, FACTS[name]);
}

module.exports = { missingModule };

/** HTTP to one API server: kept-alive connections, credentials that refresh, and `Retry-After`. */
import { setImmediate } from "node:timers/promises"
import { createSecureContext, type SecureContext } from "node:tls"
import { Clock, Duration, Effect, type Scope, Semaphore } from "effect"
import { type Dispatcher, Pool, ProxyAgent } from "undici"
import { sha256 } from "../../../domain/canonical_json.ts"
import { FIELD_MANAGER } from "../../../domain/kube/meta.ts"
import type { BadInput } from "../../documents.ts"
import { inSeconds, Timings } from "../../runtime/timings.ts"
import { Denied, type Malformed, Unreachable } from "../errors.ts"
import type { Kubeconfig } from "../kubeconfig.ts"
import { type HttpBody, overNetwork, type Reading, readText } from "./body.ts"
import { type Credentials, credentialSource } from "./credentials.ts"
import { fenced, WriteFence } from "./fence.ts"

/** Under way at once, watches aside. Each has a connection to itself. */
const MOST_REQUESTS = 32
const THROTTLED_ATTEMPTS = 5
/** Without a reason, each abort builds an exception and its stack. */
const GIVEN_UP = new Error("the request was given up")

export interface HttpRequest {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE"
  readonly path: string
  readonly headers: Readonly<Record<string, string>>
  readonly body?: string | undefined
  /** For each attempt, with the reading of its answer. */
  readonly deadline: Duration.Duration
  /** A watch holds its connection, so it must not count as a request under way. */
  readonly longLived?: boolean
}

export type HttpAnswer<A> =
  | { readonly ok: true; readonly value: A }
  | { readonly ok: false; readonly code: number; readonly text: string; readonly retryAfter: number | undefined }

export type Transport = <A, E>(
  request: HttpRequest,
  read: (body: HttpBody, reading: Reading) => Effect.Effect<A, E>,
) => Effect.Effect<HttpAnswer<A>, E | Unreachable | Denied | Malformed>

interface Session {
  readonly config: Kubeconfig
  readonly source: Effect.Effect<Credentials, BadInput>
  readonly credentials: Credentials
  readonly loadedAt: number
  /** Watches share it, and so take over the connections that their lists opened. */
  readonly pool: { readonly identity: string; readonly connections: Dispatcher }
}

function dispatcher(
  { cluster, server }: Kubeconfig,
  tls: Credentials["tls"] & { readonly secureContext: SecureContext },
  keepAlive: Duration.Duration,
): Dispatcher {
  // Deadlines are Effect's. HTTP/1.1, so that one dead connection fails one request.
  const options = {
    allowH2: false,
    keepAliveTimeout: Duration.toMillis(keepAlive),
    keepAliveMaxTimeout: Duration.toMillis(keepAlive),
    headersTimeout: 0,
    bodyTimeout: 0,
  }
  const uri = cluster["proxy-url"]
  return uri
    ? new ProxyAgent({ ...options, uri, requestTls: tls })
    : new Pool(server.origin, { ...options, connect: tls })
}

function retryAfterSeconds(code: number, header: unknown, now: number): number | undefined {
  if (code !== 429 && code < 500) return undefined
  if (typeof header !== "string") return code === 429 ? 1 : undefined
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - now) / 1000
  return seconds > 0 ? seconds : 1
}

export const makeTransport = Effect.fnUntraced(function* (
  loadConfig: Effect.Effect<Kubeconfig, BadInput>,
): Effect.fn.Return<Transport, BadInput, Scope.Scope> {
  const { credentialsLife, credentialsFresh, keepAlive, longestRetryAfter } = yield* Timings
  const open = new Set<Dispatcher>()
  const reading: Reading = { bytes: 0 }
  yield* Effect.addFinalizer(() => Effect.promise(() => Promise.allSettled([...open].map((pool) => pool.destroy()))))

  function poolFor(config: Kubeconfig, credentials: Credentials, before: Session["pool"] | undefined) {
    const identity = sha256(JSON.stringify([credentials.tls, config.server.origin, config.cluster["proxy-url"]]))
    if (before?.identity === identity) return before
    before?.connections.close(() => open.delete(before.connections))
    // Otherwise each connection, and each attempt at one, parses the certificates again and keeps its own.
    const tls = { ...credentials.tls, secureContext: createSecureContext(credentials.tls) }
    const connections = dispatcher(config, tls, keepAlive)
    open.add(connections)
    return { identity, connections }
  }

  /** After a 401 everything is read again, since a plugin's cached token may have been revoked. */
  const load = Effect.fnUntraced(function* (before: Session | undefined, refused: boolean) {
    const kept = refused ? undefined : before
    const config = kept?.config ?? (yield* loadConfig)
    const source = kept?.source ?? credentialSource(config)
    const credentials = yield* source
    const pool = poolFor(config, credentials, before?.pool)
    return { config, source, credentials, pool, loadedAt: yield* Clock.currentTimeMillis }
  })

  let session: Session = yield* load(undefined, false)
  const loading = yield* Semaphore.make(1)
  const renew = (stale: Session, refused: boolean): Effect.Effect<void, Denied> =>
    Effect.gen(function* () {
      if (session === stale) session = yield* load(stale, refused)
    }).pipe(
      loading.withPermits(1),
      Effect.mapError(({ message }) => new Denied({ message })),
    )

  const exchange = Effect.fnUntraced(function* <A, E>(
    request: HttpRequest,
    read: (body: HttpBody, reading: Reading) => Effect.Effect<A, E>,
    signal: AbortSignal,
    firstTry: boolean,
  ): Effect.fn.Return<HttpAnswer<A>, E | Unreachable | Denied | Malformed> {
    const now = yield* Clock.currentTimeMillis
    if (now - session.loadedAt > Duration.toMillis(credentialsLife)) yield* renew(session, false)
    const used = session
    const { server } = used.config
    const pool = used.pool.connections
    const mayWrite = request.method === "GET" ? undefined : yield* WriteFence
    const response = yield* overNetwork(() =>
      (mayWrite ? fenced(pool, mayWrite) : pool).request({
        origin: server.origin,
        path: server.pathname.replace(/\/$/, "") + request.path,
        method: request.method,
        headers: { "user-agent": FIELD_MANAGER, ...used.credentials.headers, ...request.headers },
        body: request.body,
        signal,
      }),
    )
    const code = response.statusCode
    if (code >= 200 && code < 300) return { ok: true, value: yield* read(response.body, reading) }
    const text = yield* readText(response.body, reading)
    if (code === 401 && firstTry && now - used.loadedAt >= Duration.toMillis(credentialsFresh)) {
      yield* renew(used, true)
      return yield* exchange(request, read, signal, false)
    }
    return { ok: false, code, text, retryAfter: retryAfterSeconds(code, response.headers["retry-after"], now) }
  })

  const underWay = yield* Semaphore.make(MOST_REQUESTS)
  return Effect.fnUntraced(function* (request, read) {
    const attempt = Effect.suspend(() => {
      const controller = new AbortController()
      return Effect.onError(exchange(request, read, controller.signal, true), () =>
        Effect.sync(() => controller.abort(GIVEN_UP)),
      )
    }).pipe(
      // `undici` frees a connection one turn after its answer. A request that came sooner would open another.
      Effect.tap(Effect.promise(() => setImmediate())),
      (sending) => (request.longLived ? sending : underWay.withPermit(sending)),
      Effect.timeoutOrElse({
        duration: request.deadline,
        orElse: () => Effect.fail(new Unreachable({ message: `no answer within ${inSeconds(request.deadline)}` })),
      }),
    )
    for (let attempts = 1; ; attempts++) {
      const answer = yield* attempt
      if (answer.ok || answer.retryAfter === undefined) return answer
      // The last attempt waits too, or the caller's own retry would come early.
      yield* Effect.sleep(Duration.min(Duration.seconds(answer.retryAfter), longestRetryAfter))
      if (attempts === THROTTLED_ATTEMPTS) return answer
    }
  })
})

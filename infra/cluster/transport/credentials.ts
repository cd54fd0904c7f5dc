/** Turns a kubeconfig's user into TLS material and request headers. */
import { X509Certificate } from "node:crypto"
import { readFile } from "node:fs/promises"
import type { RequestOptions } from "node:https"
import { createSecureContext } from "node:tls"
import { Effect, Predicate } from "effect"
import { BadInput, decodeText } from "../../documents.ts"
import { inSeconds, Timings } from "../../runtime/timings.ts"
import { messageOf } from "../errors.ts"
import type { Kubeconfig } from "../kubeconfig.ts"

export interface Credentials {
  readonly headers: Readonly<Record<string, string | Array<string>>>
  readonly tls: {
    readonly ca: string | undefined
    readonly allowPartialTrustChain: boolean
    readonly cert: string | undefined
    readonly key: string | undefined
    readonly servername: string | undefined
    readonly rejectUnauthorized: boolean
  }
}

const readText = (key: string, path: string): Promise<string> =>
  readFile(path).then(decodeText, (cause: unknown) => {
    throw new Error(`its ${key} cannot be read (${messageOf(cause)})`, { cause })
  })

/** As with kubectl, the data wins over the file. */
async function pem(key: string, data: string | undefined, path: string | undefined): Promise<string | undefined> {
  if (!data && !path) return undefined
  const text = data ? decodeText(Buffer.from(data, "base64")) : await readText(key, path ?? "")
  if (text.includes("-----BEGIN ")) return text
  throw new Error(data ? `its ${key}-data is not PEM in base64` : `its ${key} "${path}" is not PEM`)
}

/** Loading the library takes most of a second, so only a kubeconfig with a plugin pays for it. */
async function pluginOf({ server, cluster, user }: Kubeconfig, ca: string | undefined) {
  const { KubeConfig } = await import("@kubernetes/client-node")
  const { "certificate-authority": _path, ...shared } = cluster
  const details = { ...shared, "certificate-authority-data": ca && Buffer.from(ca).toString("base64") }
  // Plugins learn from this which version to answer in, and the library leaves it out.
  const request = JSON.stringify({
    apiVersion: user.exec?.apiVersion,
    kind: "ExecCredential",
    spec: { interactive: false, ...(user.exec?.provideClusterInfo && { cluster: details }) },
  })
  const env = (user.exec?.env ?? []).map(({ name, value = "" }) => ({ name, value }))
  const config = new KubeConfig()
  config.loadFromClusterAndUser(
    { name: "cluster", server: server.origin, skipTLSVerify: server.protocol === "http:" },
    {
      name: "user",
      exec: user.exec && { ...user.exec, env: [...env, { name: "KUBERNETES_EXEC_INFO", value: request }] },
      authProvider: user["auth-provider"],
    },
  )
  return async () => {
    const options: RequestOptions = { headers: {} }
    await config.applyToHTTPSOptions(options).catch((cause: unknown) => {
      // The parser's own error would quote what the plugin printed.
      const garbled = cause instanceof SyntaxError || cause instanceof TypeError
      const problem = garbled ? "it printed no ExecCredential" : messageOf(cause).trim() || "it gave no reason"
      const hint = problem.includes("ENOENT") && user.exec?.installHint ? `. ${user.exec.installHint.trim()}` : ""
      throw new Error(`its plugin "${user.exec?.command ?? "auth-provider"}" failed: ${problem}${hint}`)
    })
    const text = (value: unknown) => (Predicate.isString(value) ? value : undefined)
    const authorization = Predicate.isObject(options.headers) ? text(options.headers["Authorization"]) : undefined
    return { authorization, cert: text(options.cert), key: text(options.key) }
  }
}

function check(what: string, parse: () => unknown): void {
  try {
    parse()
  } catch (cause) {
    throw new Error(`its ${what} is not valid (${messageOf(cause)})`, { cause })
  }
}

/** Each run gives current credentials: files are read again, and a plugin runs again once its answer has expired. */
export function credentialSource(config: Kubeconfig): Effect.Effect<Credentials, BadInput> {
  const { what, cluster, user } = config
  let plugin: Awaited<ReturnType<typeof pluginOf>> | undefined
  /** They are read each minute for every cell, and parsed only when they have changed. */
  let valid: Partial<Credentials["tls"]> = {}

  async function load(): Promise<Credentials> {
    const ca = await pem(
      "certificate-authority",
      cluster["certificate-authority-data"],
      cluster["certificate-authority"],
    )
    if (ca && ca !== valid.ca) check("certificate-authority", () => new X509Certificate(ca))
    if (user.exec || user["auth-provider"]) plugin ??= await pluginOf(config, ca)
    const issued = await plugin?.()
    const cert =
      (await pem("client-certificate", user["client-certificate-data"], user["client-certificate"])) ?? issued?.cert
    const key = (await pem("client-key", user["client-key-data"], user["client-key"])) ?? issued?.key
    if (!cert !== !key) throw new Error(`it has a client ${cert ? "certificate but no key" : "key but no certificate"}`)
    if (cert && (cert !== valid.cert || key !== valid.key))
      check("client certificate or key", () => createSecureContext({ cert, key }))
    valid = { ca, cert, key }

    const token = (user.tokenFile ? await readText("tokenFile", user.tokenFile) : user.token)?.trim()
    if (token && !/^[!-~]+$/.test(token)) throw new Error("its token has a space or a character that is not ASCII")
    const basic = user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}`
    const authorization = token ? `Bearer ${token}` : (issued?.authorization ?? basic)
    return {
      headers: {
        ...(authorization && { authorization }),
        ...(user.as && { "impersonate-user": user.as }),
        ...(user["as-groups"] && { "impersonate-group": [...user["as-groups"]] }),
      },
      tls: {
        ca,
        // kubectl trusts whatever the kubeconfig names. OpenSSL would go on to look for an intermediate's root.
        allowPartialTrustChain: ca !== undefined,
        cert,
        key,
        servername: cluster["tls-server-name"],
        rejectUnauthorized: cluster["insecure-skip-tls-verify"] !== true,
      },
    }
  }
  const bad = (problem: string) => new BadInput({ message: `Cannot use ${what}: ${problem}` })
  return Timings.use(({ credentialsDeadline: duration }) =>
    Effect.timeoutOrElse(Effect.tryPromise({ try: load, catch: (cause) => bad(messageOf(cause)) }), {
      duration,
      orElse: () => bad(`its credentials did not come within ${inSeconds(duration)}`),
    }),
  )
}

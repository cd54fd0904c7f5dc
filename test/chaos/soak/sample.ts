/** What a manager says of its own size. */
import { request } from "undici"

export interface Sample {
  readonly residentMB: number
  readonly heapMB: number
  readonly descriptors: number
  readonly series: number
}

export function parseSample(metrics: string): Sample {
  const series = metrics.split("\n").filter((line) => line !== "" && !line.startsWith("#"))
  function gauge(name: string): number {
    const value = Number(series.find((line) => line.startsWith(`${name} `))?.split(" ")[1])
    if (Number.isNaN(value)) throw new Error(`The manager's metrics lack ${name}`)
    return value
  }
  return {
    residentMB: gauge("process_resident_memory_bytes") / 1e6,
    heapMB: gauge("nodejs_heap_size_used_bytes") / 1e6,
    descriptors: gauge("process_open_fds"),
    series: series.length,
  }
}

export const takeSample = async (metricsUrl: string): Promise<Sample> =>
  parseSample(await (await request(metricsUrl)).body.text())

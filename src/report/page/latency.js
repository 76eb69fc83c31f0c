function showLatency(recording, metrics, application) {
  showCalls(recording, metrics, application);
}

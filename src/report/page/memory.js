function showMemory(recording, metrics, application) {
  showCalls(recording, metrics, application);
}

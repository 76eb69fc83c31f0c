function showChurn(recording, metrics, application) {
  showCalls(recording, metrics, application);
}

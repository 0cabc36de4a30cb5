// Whatever is handed to this worker is freed when it ends, which is at once.
self.onmessage = () => self.close();

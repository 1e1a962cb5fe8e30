variable "name" {
  description = "Names the settings file."
  type        = string
}

variable "listener" {
  description = "Where the service listens."
  type        = object({ port = number, host = optional(string, "127.0.0.1") })
}

variable "token" {
  description = "What its clients must present."
  type        = string
  sensitive   = true
}

resource "local_sensitive_file" "settings" {
  filename = "out/${var.name}.json"
  content  = jsonencode({ listener = var.listener, token = var.token })
}

output "url" {
  description = "Where clients find it."
  value       = "http://${var.listener.host}:${var.listener.port}"
}

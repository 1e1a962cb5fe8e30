a = <<-END
    %{~ for k, v in { x = 1 } ~}
      ${k} %{ if v > 0 }yes%{ else }${~ "no" }%{ endif }
    %{ endfor }
  END
b = "${u.l}"
variable old "label" { type = "list" }
